import json

import pytest
from toys import Fragile, Names, Pointer, Replace

from tachy import RequiredPluginError, Session, TachyError, hookimpl


class Counter:
    def __init__(self, note=None):
        self.note = note

    @hookimpl
    def protect(self, message):
        if message.session:
            data = message.session.data
            data["count"] = data.get("count", 0) + 1
            data["note"] = self.note
            message.top_level.update(state={"count": data["count"]}, text="never replaces a built-in key")


def test_a_session_gives_the_corrected_turns_as_context_and_survives_json(only):
    pipeline = only(Replace(), Pointer(), Counter(note=(1, 2)))
    session = Session()
    pipeline.parse("go Ako", session=session)
    stored = Session.from_dict(json.loads(json.dumps(session.to_dict())))
    assert stored == session
    result = pipeline.parse("see it", session=stored).to_dict()
    assert (result["queries"][0]["text"], result["text"], result["state"]) == ("see Akhông", "see it", {"count": 2})
    assert (session.turns, stored.turns) == (["go Akhông"], ["go Akhông", "see it"])
    assert pipeline.split("see it", ["go Hue"], session=stored) == ["see Hue"]
    assert "state" not in pipeline.parse("go Hue").to_dict()


@pytest.mark.parametrize(("most", "turns"), [(0, []), (2, ["b", "c"])])
def test_only_the_latest_turns_are_kept(only, most, turns):
    session = Session(most)
    for text in ("a", "b", " ", "c"):
        only().parse(text, session=session)
    assert session.turns == turns


@pytest.mark.parametrize(("note", "cause"), [({1}, "must be JSON"), ("x" * 70_000, "the limit is 65,536")])
def test_data_that_cannot_be_stored_is_undone_and_reported(only, note, cause):
    session = Session.from_dict({"data": {"count": 4}})
    assert cause in only(Counter(note)).parse("a", session=session).errors[0].message
    assert session.data == {"count": 4}


def test_a_refused_or_discarded_message_leaves_no_mark(only):
    class Guard(Fragile):
        required = True

    pipeline = only(Counter(), Guard(), Names())
    session = Session()
    for call in (pipeline.parse, pipeline.prepare):
        with pytest.raises(RequiredPluginError):
            call("boom", session=session)
    prepared = pipeline.prepare("fine", session=session)
    prepared.finish([None])
    assert session.turns == ["Fine!"]
    prepared.discard()
    assert session == Session()


@pytest.mark.parametrize("content", [[], {"format": 2}, {"turns": "a"}, {"max_turns": 99}, {"other": 1}])
def test_what_is_not_a_session_is_clearly_refused(content):
    with pytest.raises(TachyError):
        Session.from_dict(content)

from pathlib import Path

import pytest
from toys import Codes, Commas, Names, Pointer, Replace

from tachy import Config, Copy, Intent, Pipeline, Reply, Slot, Understanding, hookimpl, wrap

TEXT = "go Hue, ko see it, end"


class Review:
    def __init__(self, revise, needs_intents=True):
        self.revise = revise
        self.needs_intents = needs_intents

    @hookimpl
    def review(self, message, nlu):
        return self.revise(message, nlu)


@pytest.fixture
def reviewed(only):
    def parse(revise, text=TEXT):
        parse.nlu = Names()
        return only(Codes(), Replace(), Commas(), Pointer(), parse.nlu, Review(revise)).parse(text)

    return parse


def last_two_merged(message, nlu):
    return [message.queries[0], message.merge(*message.queries[1:])]


@pytest.mark.parametrize(
    ("revise", "expected"),
    [
        (lambda m, _: None, [("go Hue", 0, 6), ("không see Hue", 8, 17), ("end", 19, 22)]),
        (lambda m, _: [m.whole()], [("go Hue, không see it, end", 0, 22)]),
        (last_two_merged, [("go Hue", 0, 6), ("không see it, end", 8, 22)]),
        (lambda m, _: [m.queries[1].as_typed(), m.queries[0]], [("không see it", 8, 17), ("go Hue", 0, 6)]),
        (lambda m, _: [m.queries[1].without(*m.queries[1].copies)], [("không see it", 8, 17)]),
        (lambda m, _: [m.cut(0, 3), m.cut(13, 17).rewrite([Copy(3, (3, 6))])], [("go", 0, 2), ("see Hue", 11, 14)]),
    ],
)
def test_a_review_revises_the_queries_and_the_new_ones_are_understood(reviewed, revise, expected):
    result = reviewed(revise)
    assert result.errors == []
    assert [(query.text, query.start, query.end) for query in result.queries] == expected
    assert [query.intent.name for query in result.queries] == [text.split()[0] for text, _, _ in expected]


def test_one_copy_can_be_undone_while_the_others_stay(reviewed):
    def revise(message, nlu):
        query = message.queries[1].rewrite([Copy(0, "Mai")])
        return [query.without(query.copies[1])]

    (query,) = reviewed(revise).queries
    assert (query.text, query.recovered) == ("Mai không see it", [("Mai", None, None, None, 1.0, 0, 3, None, None)])
    assert query.entities == [("name", "Mai", None, None, True, "Mai", None, None)]


def test_a_review_can_give_its_own_answer_and_inherited_entities(reviewed):
    own = Understanding(Intent("mine", 0.5), [Slot("verb", 0, 2)])
    (query,) = reviewed(lambda m, _: [m.whole().with_understanding(own).inherit("size", 42)]).queries
    assert query.intent.name == "mine"
    assert [entity[:5] for entity in query.entities] == [("verb", "go", 0, 2, False), ("size", 42, None, None, True)]
    assert len(reviewed.nlu.seen) == 3


def test_the_nlu_is_asked_about_each_query_and_text_once(reviewed):
    def revise(message, nlu):
        whole = message.whole()
        answers = nlu.understand([whole, message.queries[0]]) + nlu.ask(["a Vinh", "a Vinh"])
        message.data["answers"] = [(answer.intent.name, answer.slots[0].start) for answer in answers]
        return [whole]

    assert reviewed(revise).data == {"answers": [("go", 3), ("go", 3), ("a", 2), ("a", 2)]}
    assert reviewed.nlu.seen[3:] == ["go Hue, không see it, end", "a Vinh"]


def test_what_a_review_asks_is_masked_too(only):
    class Mask:
        @hookimpl
        def prepare(self, query):
            return query.replace(r"#\d+", "CODE", protected=True) if query.protected else None

    def revise(message, nlu):
        message.data["slots"] = nlu.ask(["see #1234567"])[0].slots
        (masked,) = nlu.prepare(["#99 b"])
        assert (masked.text, masked.to_original(5, 6)) == ("CODE b", (4, 5))

    nlu = Names()
    result = only(Codes(), Mask(), nlu, Review(revise)).parse("a")
    assert (result.data, result.errors) == ({"slots": [Slot("name", 4, 12)]}, [])
    assert nlu.seen == ["a", "see CODE"]


@pytest.mark.parametrize(
    ("revise", "cause"),
    [
        (lambda m, _: [], "needs a query"),
        (lambda m, _: ["a"], "expected queries"),
        (lambda m, _: [m.whole(), m.queries[0]], "overlap"),
        (lambda m, _: [m.cut(0, 5)], "through a protected span"),
        (lambda m, _: m.queries[1:], "protected span would be dropped"),
    ],
)
def test_a_bad_review_changes_nothing(reviewed, revise, cause):
    result = reviewed(revise, "Ab #123, b")
    assert [query.text for query in result.queries] == ["Ab #123", "b"]
    assert cause in result.errors[0].message


def test_the_earlier_queries_stand_if_the_nlu_fails_on_the_new_ones(only):
    class Picky(Names):
        @hookimpl
        def understand(self, query):
            assert "," not in query.text
            return super().understand(query)

    result = only(Commas(), Picky(), Review(lambda m, _: [m.whole()])).parse("a, b")
    assert [query.intent.name for query in result.queries] == ["a", "b"]
    assert [failure.hook for failure in result.errors] == ["understand", "review"]


def test_without_an_nlu_only_the_reviews_that_need_no_intents_run(only):
    def revise(message, nlu):
        return None if nlu.is_available else [message.whole()]

    assert only(Commas(), Names(), Review(revise)).split("a, b") == ["a", "b"]
    pipeline = only(Commas(), Names(), Review(revise, needs_intents=False))
    assert pipeline.split("a, b") == wrap(str, pipeline)("a, b") == ["a, b"]
    assert len(pipeline.parse("a, b").queries) == 2


@pytest.mark.parametrize(
    ("declared", "is_free"),
    [({}, True), ({"waits": True}, False), ({"waits": True, "has_side_effects": False}, True)],
)
def test_a_review_knows_whether_asking_is_free(only, declared, is_free):
    review = Review(lambda message, nlu: message.data.update(is_free=nlu.is_free))
    assert only(type("Hosted", (Names,), declared)(), review).parse("a").data == {"is_free": is_free}


def test_a_callers_own_nlu_takes_a_plugins_place_for_fallbacks_and_reviews():
    class Upstream(Names):
        pass

    config = Config(["Commas", "Upstream", "Names", "Review"])
    pipeline = Pipeline(config, plugins=[Commas, Upstream, Names, Review(last_two_merged)], instead_of="Upstream")
    prepared = pipeline.prepare("a, b, c")
    known = Understanding(Intent("known", 1.0))
    result = prepared.finish([None, known, known], ask=lambda texts: [Understanding(Intent(texts[0], 1.0))])
    assert [query.intent.name for query in result.queries] == ["a", "b, c"]
    assert (prepared.texts, prepared.locate(1, 3, 4)) == (["a", "b, c"], (6, 7))


def test_the_example_restores_a_message_whose_piece_means_nothing():
    class Verbs:
        @hookimpl
        def understand(self, query):
            return Understanding(Intent("go", 1.0)) if query.text.startswith("go") else None

    example = Path(__file__).parents[2] / "examples/plugins/second_opinion.py"
    config = Config(["Commas", "Verbs", "second_opinion"], plugin_paths=[example])
    pipeline = Pipeline(config, plugins=[Commas, Verbs])
    assert [len(result.queries) for result in pipeline.pipe(["go a, please", "go a, go b", ""])] == [1, 2, 0]


def test_reply_hooks_see_the_replies_by_query_and_a_failing_one_changes_nothing(only):
    class Broken:
        @hookimpl
        def reply(self, replies):
            replies[0].messages.clear()
            raise RuntimeError("halfway")

    class Quotes:
        @hookimpl
        def reply(self, replies, result, session):
            assert (result.text, session) == ("a, b", None)
            return [Reply(query, [{"text": f"{query.text}: {said[0]['text']}"}]) for query, said in replies]

    prepared = only(Commas(), Broken(), Quotes()).prepare("a, b")
    replies = prepared.reply([Reply(query, [{"text": "ok"}]) for query in prepared.finish().queries])
    assert [reply.messages for reply in replies] == [[{"text": "a: ok"}], [{"text": "b: ok"}]]
    assert [failure[:2] for failure in prepared.errors] == [("Broken", "reply")]

import re

import pytest
from toys import Codes, Commas, Fragile, Names, Pointer, Replace

from tachy import Copy, Edit, Intent, RequiredPluginError, Slot, Span, Understanding, hookimpl


def test_stages_run_in_order_whatever_the_order_of_plugins(only):
    result = only(Names(), Pointer(), Commas(), Replace(), Codes()).parse("ko go Da Nang #ko, see it")
    assert result.corrected == "không go Da Nang #ko, see it"
    assert [(query.text, query.start, query.end) for query in result.queries] == [
        ("không go Da Nang #ko", 0, 17),
        ("see Da Nang", 19, 25),
    ]
    assert result.queries[1].entities == [
        ("name", "Da", 6, 8, True, "Da", None, None),
        ("name", "Nang", 9, 13, True, "Nang", None, None),
    ]
    assert result.queries[1].recovered == [("Da Nang", 6, 13, None, 1.0, 4, 11, None, None)]
    assert result.errors == []


def test_an_entity_from_the_context_has_no_offsets_and_the_context_is_corrected(only):
    (query,) = only(Replace(), Pointer(), Names()).parse("see it", context=["hello", "go Ako"]).queries
    assert query.text == "see Akhông"
    assert query.entities == [("name", "Akhông", None, None, True, "Akhông", None, None)]
    assert query.recovered == [("Akhông", None, None, 1, 1.0, 4, 10, 3, 9)]


def test_copies_are_spaced_from_their_neighbours(only):
    class Around:
        @hookimpl
        def rewrite(self, query):
            return [Copy(at, Span(*source), 0) for at in (0, 1, 2, 3) for source in ((0, 1), (2, 3))]

    assert only(Around()).split("a b?", context=["x y"]) == ["x y a x y x y b x y?"]


def test_a_protected_span_is_neither_cut_nor_dropped(only):
    class FirstWord:
        @hookimpl
        def split(self, message):
            return [Span(0, 1)]

    assert only(Codes(), Commas()).split("a #x, 12 b, c") == ["a #x, 12 b", "c"]
    assert only(Codes(), FirstWord()).split("a #x b") == ["a #x"]


def test_two_splitters_add_up(only):
    class Stops:
        @hookimpl
        def split(self, message):
            return [Span(*match.span()) for match in re.finditer("[^.]+", message.text)]

    assert only(Commas(), Stops()).split("a, b. c") == ["a", "b", "c"]


def test_the_nlu_sees_a_prepared_copy_and_its_answer_is_mapped_back_and_amended(only):
    class Mask:
        @hookimpl
        def prepare(self, query):
            return [Edit(start, end, "CODE") for start, end in query.protected]

        @hookimpl
        def amend(self, query):
            slots = [slot._replace(entity=query.text[slot.start]) for slot in query.understanding.slots]
            return query.understanding._replace(slots=slots)

    nlu = Names()
    (query,) = only(Codes(), Replace(), Mask(), nlu).parse("ko #123456 Hue").queries
    assert nlu.seen == ["không CODE Hue"]
    assert query.text == "không #123456 Hue"
    assert [entity[:5] for entity in query.entities] == [("#", "#123456", 3, 10, False), ("H", "Hue", 11, 14, False)]


def test_a_second_nlu_is_asked_only_where_the_first_found_no_intent(only):
    class Greetings:
        @hookimpl
        def understand(self, query):
            return Understanding(Intent("greet", 1.0), [Slot("word", 0, 2, 42)]) if query.text == "hi" else None

    nlu = Names()
    queries = only(Commas(), Greetings(), nlu).parse("hi, go").queries
    assert [query.intent.name for query in queries] == ["greet", "go"]
    assert (queries[0].entities[0].value, nlu.seen) == (42, ["go"])


def test_a_failing_plugin_is_skipped_for_that_message_only(only):
    first, second, third = only(Fragile(), Replace()).pipe(["a ko", "boom ko", "c"])
    assert [result.corrected for result in (first, second, third)] == ["A không!", "boom không", "C!"]
    assert second.to_dict()["errors"] == [
        {"plugin": "Fragile", "hook": "normalize", "message": "RuntimeError: bad luck"}
    ]
    assert first.errors == third.errors == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("whole text", "never returns a whole string"),
        ([(0, 1, "x")], "expected an Edit"),
        ([Edit(0, 1, "x"), Edit(0, 99, "y")], "does not fit"),
        (42, "return a list of Edits"),
    ],
)
def test_a_bad_answer_changes_nothing(only, answer, cause):
    class Sloppy:
        @hookimpl
        def correct(self, message):
            return answer

    result = only(Sloppy()).parse("abc")
    assert result.corrected == "abc"
    assert cause in result.errors[0].message


def test_a_required_plugin_fails_closed(only):
    class Guard(Fragile):
        required = True

    nlu = Names()
    pipeline = only(Guard(), nlu)
    with pytest.raises(RequiredPluginError, match=r"'Guard'.*bad luck"):
        pipeline.parse("boom")
    with pytest.raises(RequiredPluginError):
        pipeline.parse("fine", context=["boom"])
    for bad in ("boom", "x" * 3000):
        results = pipeline.pipe(["a", bad])
        assert next(results).corrected == "A!"
        with pytest.raises(RequiredPluginError):
            next(results)
    assert nlu.seen == ["A!", "A!"]


def test_a_trace_names_each_hook_that_ran(only):
    pipeline = only(Codes(), Replace(), Names())
    trace = pipeline.parse("go", trace=True).to_dict()["trace"]
    assert [(row["plugin"], row["hook"]) for row in trace] == [
        ("Codes", "protect"),
        ("Replace", "correct"),
        ("Names", "understand"),
    ]
    assert "trace" not in pipeline.parse("go").to_dict()

import itertools
import pickle

import pytest
from toys import Commas, Names, Replace

from tachy import MAX_CLEAN_LENGTH, Config, ConfigError, MessageTooLongError, Pipeline, hookimpl


def test_pipe_is_lazy_batched_and_ordered(only):
    class Sizes:
        def __init__(self):
            self.seen = []

        @hookimpl
        def protect(self, messages):
            self.seen.append(len(messages))

    sizes = Sizes()
    results = only(sizes).pipe(map(str, itertools.count()), batch_size=4)
    assert sizes.seen == []
    assert [result.text for result in itertools.islice(results, 6)] == list("012345")
    assert sizes.seen == [4, 4]


def test_pipe_gives_what_it_read_before_its_source_failed(only):
    def source():
        yield "ko"
        raise OSError("gone")

    results = only(Replace()).pipe(source())
    assert next(results).corrected == "không"
    with pytest.raises(OSError, match="gone"):
        next(results)


def test_until_stops_after_that_stage(only):
    pipeline = only(Replace(), Commas(), Names())
    assert next(pipeline.pipe(["a, ko"], until="correct")).queries == []
    assert [query.intent for query in pipeline.parse("a, b", until="rewrite").queries] == [None, None]
    with pytest.raises(ConfigError, match="valid ones: correct, normalize"):
        pipeline.pipe([], until="spelling")


def test_a_pipeline_loaded_in_part_says_so():
    with pytest.raises(ValueError, match="only until 'correct'"):
        Pipeline(Config([]), until="correct").split("a")


def test_long_messages_are_refused_before_any_plugin_runs(only):
    nlu = Names()
    pipeline = only(nlu)
    for refused in (pipeline.parse, pipeline.split, lambda text: pipeline.parse("a", context=[text])):
        with pytest.raises(MessageTooLongError, match="2,001 characters, where the limit is 2,000"):
            refused("a" * 2001)
    with pytest.raises(MessageTooLongError):
        pipeline.clean("a" * (MAX_CLEAN_LENGTH + 1))
    assert nlu.seen == []
    assert pipeline.split("a" * 2000) == ["a" * 2000]


def test_a_long_message_does_not_end_a_stream(only):
    long, short = only(Replace()).pipe(["ko " * 1000, "ko"])
    assert (long.corrected, long.queries) == (long.text, [])
    assert "too long" in long.errors[0].message
    assert short.corrected == "không"


@pytest.mark.parametrize(
    "call", [lambda p: p.parse(None), lambda p: p.clean(b"a"), lambda p: p.pipe("abc"), lambda p: p.parse("a", "b")]
)
def test_wrong_types_are_named(only, call):
    with pytest.raises(TypeError, match=r"str|messages"):
        call(only())


def test_a_pickle_keeps_settings_and_given_plugins(only):
    pipeline = only(Replace(), Replace={"new": "no"})
    assert pickle.loads(pickle.dumps(pipeline)).clean("ko") == "no"


def test_a_review_has_the_masks_in_a_pipeline_that_ends_before_the_nlu():
    prepared = []

    class Mask:
        @hookimpl
        def prepare(self, query):
            return query.replace("1234", "0000")

    class Review:
        needs_intents = False

        @hookimpl
        def review(self, message, nlu):
            prepared.extend(one.text for one in nlu.prepare([message.text]))

    pipeline = Pipeline(Config(["Mask", "Review"]), plugins=[Mask, Review], until="rewrite")
    assert pipeline.split("pin 1234") == ["pin 1234"]
    assert prepared == ["pin 0000"]

import asyncio
import gc
import threading

import pytest
from toys import Commas, Replace

from tachy import Config, Intent, Pipeline, PluginLoadError, TachyError, Understanding, hookimpl


class Remote:
    """Answers only once two queries are waiting together."""

    @hookimpl
    async def setup(self):
        self.loop = asyncio.get_running_loop()
        self.barrier = asyncio.Barrier(2)

    @hookimpl
    async def understand(self, query):
        await self.barrier.wait()
        return Understanding(Intent(query.text, 1.0))

    @hookimpl
    async def teardown(self):
        self.closed_on = asyncio.get_running_loop()


def test_async_hooks_run_together_on_one_loop_even_from_inside_another(only):
    remote = Remote()

    async def parse():
        with only(Commas(), remote) as pipeline:
            return pipeline.parse("a, b")

    assert [query.intent.name for query in asyncio.run(parse()).queries] == ["a", "b"]
    assert remote.closed_on is remote.loop


def test_an_async_review_can_ask_an_async_nlu(only):
    class Asks:
        @hookimpl
        async def review(self, message, nlu):
            message.data["names"] = [answer.intent.name for answer in await nlu.ask_async(["x", "y"])]

    class Blocks:
        @hookimpl
        async def review(self, nlu):
            nlu.ask(["x", "y"])

    result = only(Commas(), Remote(), Asks(), Blocks()).parse("a, b")
    assert result.data == {"names": ["x", "y"]}
    assert "await `ask_async`" in result.errors[0].message


class Hangs:
    def __init__(self):
        self.release = threading.Event()
        self.calls = 0

    @hookimpl
    def normalize(self, messages):
        self.calls += 1
        self.release.wait()


class DeclaresIt(Hangs):
    waits = True
    time_limit = 0.05


class HangsAsync(Hangs):
    time_limit = 0.05

    @hookimpl
    async def normalize(self, message):
        await asyncio.Event().wait()


@pytest.mark.parametrize(("kind", "time_limit"), [(DeclaresIt, None), (HangsAsync, None), (Hangs, 0.05)])
def test_a_hook_that_hangs_is_skipped_after_its_time_limit(kind, time_limit):
    class Quick(Replace):
        waits = False

    plugin = kind()
    pipeline = Pipeline(Config([kind.__name__, "Quick"]), plugins=[plugin, Quick], time_limit=time_limit)
    results = list(pipeline.pipe(["ko", "ko"]))
    plugin.release.set()
    assert {(result.corrected, result.errors[0].message) for result in results} == {
        ("không", "it did not answer within 0.05 s")
    }
    assert pipeline.may_wait
    assert plugin.calls <= 1


def holder(name, log, fails_in=None):
    class Holder:
        @hookimpl
        def setup(self):
            assert fails_in != "setup"

        @hookimpl
        def teardown(self):
            log.append(name)
            assert fails_in != "teardown"

    return type(name, (Holder,), {})()


def test_teardown_runs_once_last_first_and_despite_failures(only, caplog):
    log = []
    with only(holder("a", log), holder("b", log, "teardown")) as pipeline:
        assert log == []
    pipeline.close()
    assert log == ["b", "a"]
    assert "'b' failed in `teardown`" in caplog.text
    with pytest.raises(TachyError, match="closed"):
        pipeline.parse("a")


def test_teardown_follows_a_failed_start_and_a_dropped_pipeline(only):
    log = []
    with pytest.raises(PluginLoadError):
        only(holder("a", log), holder("b", log, "setup"))
    prepared = only(holder("c", log), Replace()).prepare("ko")
    gc.collect()
    assert log == ["a"]
    del prepared
    gc.collect()
    assert log == ["a", "c"]

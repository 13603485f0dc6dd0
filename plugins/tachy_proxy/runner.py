"""Run the pipeline without ever holding up the event loop."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

from tachy import Pipeline, Prepared, Result, Session, Understanding
from tachy_proxy.asking import RemoteNlu

Value = TypeVar("Value")
MOST_THREADS = 256  # messages that can wait on plugins at once; the rest queue


class _Waiting(NamedTuple):
    text: str
    session: Session | None
    future: asyncio.Future[Prepared | None]


class Runner:
    """tachy's own hooks take about a millisecond, so they run on the loop. Whatever may wait runs in a thread."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._has_reviews = bool(pipeline.names("review"))
        self._threads = ThreadPoolExecutor(MOST_THREADS, "tachy-pipeline")
        self._waiting: list[_Waiting] = []

    async def run(self, work: Callable[[], Value], *, in_thread: bool = False) -> Value:
        """Do something that calls hooks."""
        if in_thread or self.pipeline.may_wait:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        return work()

    async def prepare(self, text: str, session: Session | None) -> Prepared:
        """In a batch a message would wait for its neighbours, so there are none where a plugin may wait."""
        prepared = None if self.pipeline.may_wait else await self._in_batch(text, session)
        return prepared or await self.run(partial(self.pipeline.prepare, text, session=session))

    async def finish(
        self, prepared: Prepared, nlu: RemoteNlu | None, answers: Sequence[Understanding] | None
    ) -> Result:
        if nlu is None:
            return await self.run(prepared.finish)
        finish = partial(
            prepared.finish, answers, ask=nlu.understand_from_thread, has_side_effects=nlu.has_side_effects
        )
        return await self.run(finish, in_thread=self._has_reviews)  # a review may wait for the upstream

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        await asyncio.to_thread(self.pipeline.close)

    def _in_batch(self, text: str, session: Session | None) -> asyncio.Future[Prepared | None]:
        """Messages that arrive in one turn of the event loop run together. Nothing waits for company."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_batch)
        future = loop.create_future()
        self._waiting.append(_Waiting(text, session, future))
        return future

    def _run_batch(self) -> None:
        """If it fails, each message gets None and is tried alone, so that only the culprit gets the error."""
        batch = self._waiting
        self._waiting = []
        texts = [waiting.text for waiting in batch]
        sessions = [waiting.session for waiting in batch]
        try:
            outcomes: Sequence[Prepared | None] = self.pipeline.prepare_all(texts, sessions=sessions)
        except Exception:
            outcomes = [None] * len(batch)
        for waiting, outcome in zip(batch, outcomes, strict=True):
            if not waiting.future.cancelled():
                waiting.future.set_result(outcome)

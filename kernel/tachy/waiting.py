"""Run hooks that wait on something outside, away from the caller's thread and within a time limit."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, wait
from typing import Any

from tachy.errors import TachyError, TimeLimitError, UsageError

AT_ONCE = 8  # calls to one async hook, for one batch
MOST_STUCK = 64  # calls that are past their time limit and still hold a thread
Call = Callable[[], Any]


class EventLoop:
    """One pipeline's loop, in a thread of its own, so that any thread or any other loop can use the pipeline."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="tachy-hooks", daemon=True)
        self._thread.start()

    def start(self, make: Callable[[], Coroutine[Any, Any, Any]]) -> Future[Any]:
        if threading.current_thread() is self._thread:
            raise UsageError("an async hook would wait for itself; await `ask_async` or `understand_async`")
        return asyncio.run_coroutine_threadsafe(make(), self._loop)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()


class AsyncCalls:
    """Makes calls to an async hook, several at a time. One that is late is cancelled."""

    def __init__(self, loop: EventLoop, seconds: float) -> None:
        self._loop = loop
        self._seconds = seconds

    def __call__(self, calls: Sequence[Call]) -> list[Any]:
        outcomes = []
        for first in range(0, len(calls), AT_ONCE):
            futures = [self._loop.start(call) for call in calls[first : first + AT_ONCE]]
            wait(futures, self._seconds)
            for future in futures:
                outcomes.append(_outcome(future, self._seconds))
                future.cancel()
        return outcomes


class ThreadedCalls:
    """Makes each call to a plain hook in a new thread. A late one cannot be stopped, and is left to finish."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._stuck: set[Future[Any]] = set()

    def __call__(self, calls: Sequence[Call]) -> list[Any]:
        return [self._make(call) for call in calls]

    def _make(self, call: Call) -> Any:
        if len(self._stuck) >= MOST_STUCK:
            return TimeLimitError(f"{MOST_STUCK} earlier calls have still not returned")
        future = Future[Any]()
        # A pool's threads would keep the program from ending.
        threading.Thread(target=_fulfil, args=(future, call), daemon=True).start()
        wait([future], self._seconds)
        if not future.done():
            self._stuck.add(future)
            future.add_done_callback(self._stuck.discard)
        return _outcome(future, self._seconds)


def _fulfil(future: Future[Any], call: Call) -> None:
    try:
        future.set_result(call())
    except Exception as error:
        future.set_exception(error)


def _outcome(future: Future[Any], seconds: float) -> Any:
    """The answer, or an exception in its place."""
    if not future.done():
        return TimeLimitError(f"it did not answer within {seconds:g} s")
    if future.cancelled():
        return TachyError("it was cancelled")
    return future.exception() or future.result()

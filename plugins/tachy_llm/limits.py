"""Decide whether a call may be made now. One that may not is skipped, never queued."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tachy_llm.errors import NoAnswerError

MINUTE = 60.0
FAILURES_BEFORE_PAUSE = 5  # in a row
PAUSE = 30.0  # seconds; after it, one more failure starts the next


class Limits:
    """For one event loop, so it needs no lock."""

    def __init__(self, per_minute: int, at_once: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._at_once = at_once
        self._clock = clock
        self._starts: deque[float] = deque()  # of the calls in the last minute
        self._running = 0
        self._failures = 0
        self._paused_until = float("-inf")

    @contextmanager
    def call(self) -> Iterator[None]:
        self._admit()
        self._running += 1
        try:
            yield
        except BaseException:  # a call that is cancelled at its deadline has failed too
            self._failures += 1
            if self._failures >= FAILURES_BEFORE_PAUSE:
                self._paused_until = self._clock() + PAUSE
            raise
        else:
            self._failures = 0
        finally:
            self._running -= 1

    def _admit(self) -> None:
        now = self._clock()
        while self._starts and self._starts[0] <= now - MINUTE:
            self._starts.popleft()
        if now < self._paused_until:
            raise NoAnswerError("skipped", "calls are paused, because the server keeps failing")
        if self._running >= self._at_once:
            raise NoAnswerError("skipped", "`calls_at_once` is reached")
        if len(self._starts) >= self._per_minute:
            raise NoAnswerError("skipped", "`calls_per_minute` is reached")
        self._starts.append(now)

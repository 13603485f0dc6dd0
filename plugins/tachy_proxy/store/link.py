"""One connection to Redis, which carries every command in the order that it was given."""

import asyncio
import logging
from typing import Any, NamedTuple

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from tachy_proxy.store.base import StoreError

log = logging.getLogger("tachy")
# Callers wait two seconds. That is counted in ticks, so that our own load is not taken for Redis's silence.
_TICK_SECONDS = 0.1
_PATIENCE_TICKS = 20
_SOCKET_SECONDS = 10


class _Command(NamedTuple):
    words: tuple[Any, ...]
    answer: asyncio.Future[Any] | None


class Link:
    """Commands that arrive during one round trip go together in the next, so a thousand senders need no pool."""

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(
            url,
            socket_timeout=_SOCKET_SECONDS,
            socket_connect_timeout=_SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 1),  # for a connection that went stale; all our commands can be repeated
        )
        self._queued: list[_Command] = []
        self._sending: asyncio.Task[None] | None = None
        self._is_stalled = False
        self._is_down = False

    def call(self, *words: Any) -> asyncio.Future[Any]:
        """Queue a command now. While Redis is stalled, it fails at once."""
        answer = asyncio.get_running_loop().create_future()
        command = _Command(words, answer)
        if self._is_stalled:
            _settle(command, TimeoutError())
        else:
            self._queue(command)
        return answer

    def post(self, *words: Any) -> None:
        """Queue a command whose answer nobody needs. It outlasts a stall."""
        self._queue(_Command(words, None))

    async def close(self) -> None:
        if self._sending:
            await asyncio.wait([self._sending], timeout=_TICK_SECONDS * _PATIENCE_TICKS)
        await self._redis.aclose()

    def _queue(self, command: _Command) -> None:
        self._queued.append(command)
        if self._sending is None:
            self._sending = asyncio.create_task(self._send_all())

    async def _send_all(self) -> None:
        try:
            while self._queued:
                batch = self._queued
                self._queued = []
                watch = asyncio.create_task(self._give_up_on(batch))
                outcomes = await self._round_trip(batch)
                watch.cancel()
                self._is_stalled = False
                self._note(next((outcome for outcome in outcomes if isinstance(outcome, Exception)), None))
                for command, outcome in zip(batch, outcomes, strict=True):
                    _settle(command, outcome)
        finally:
            self._sending = None

    async def _round_trip(self, batch: list[_Command]) -> list[Any]:
        pipeline = self._redis.pipeline(transaction=False)
        for command in batch:
            pipeline.execute_command(*command.words)
        try:
            return await pipeline.execute(raise_on_error=False)
        except (RedisError, OSError) as error:
            return [error] * len(batch)

    async def _give_up_on(self, batch: list[_Command]) -> None:
        """Only the callers give up. The commands go on, so that what undoes one still comes after it."""
        for _ in range(_PATIENCE_TICKS):
            await asyncio.sleep(_TICK_SECONDS)
        self._is_stalled = True
        self._note(TimeoutError())
        for command in batch + self._queued:
            _settle(command, TimeoutError())

    def _note(self, error: Exception | None) -> None:
        if error and not self._is_down:
            log.error("Redis failed (%s); messages go to the bot untouched until it is back", type(error).__name__)
        if self._is_down and not error:
            log.info("Redis is back")
        self._is_down = error is not None


def _settle(command: _Command, outcome: Any) -> None:
    if command.answer is None or command.answer.done():
        return
    if isinstance(outcome, Exception):
        command.answer.set_exception(StoreError(f"Redis failed ({type(outcome).__name__})"))
        command.answer.exception()  # marks it as seen, since its caller may have left
    else:
        command.answer.set_result(outcome)

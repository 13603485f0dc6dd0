"""Per-sender state, bounded and expiring: a lock, and the latest messages."""

import asyncio
import hashlib
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from redis import RedisError
from redis.asyncio import Redis

from tachy_proxy.http import HttpError
from tachy_proxy.settings import ServeSettings

Renew = Callable[[], Awaitable[object]]
LONGEST_WAIT = 60  # seconds behind the same sender's earlier messages
_BUSY = "this sender's earlier messages are still being answered; nothing was sent"


class Senders:
    """State within one process. `scope` keeps different bots apart."""

    def __init__(self, settings: ServeSettings, scope: str) -> None:
        self._settings, self._scope = settings, scope
        self._locks = WeakValueDictionary[str, asyncio.Lock]()  # a lock lives only while it is wanted
        self._history = OrderedDict[str, tuple[float, list[str]]]()

    def _key(self, sender: str) -> str:
        return "tachy:" + hashlib.sha256(f"{self._scope} {sender}".encode()).hexdigest()

    @asynccontextmanager
    async def lock(self, sender: str, seconds: float) -> AsyncIterator[Renew]:
        """The holder must call what it is given at least every `seconds`."""
        lock = self._locks.setdefault(self._key(sender), asyncio.Lock())
        try:
            await asyncio.wait_for(lock.acquire(), LONGEST_WAIT)
        except TimeoutError as error:
            raise HttpError(429, _BUSY) from error
        try:
            yield lambda: asyncio.sleep(0)
        finally:
            lock.release()

    async def exchange(self, sender: str, text: str) -> list[str]:
        """Remember a message, and give the ones before it."""
        key, now, history = self._key(sender), time.monotonic(), self._history
        while history and next(iter(history.values()))[0] <= now:
            history.popitem(last=False)
        _, earlier = history.pop(key, (0, []))
        history[key] = (now + self._settings.context_seconds, [*earlier, text][-self._settings.context_turns :])
        if len(history) > self._settings.max_senders:
            history.popitem(last=False)
        return earlier

    async def close(self) -> None:
        self._history.clear()


class RedisSenders(Senders):
    """State shared between workers and replicas. Every key expires."""

    def __init__(self, settings: ServeSettings, scope: str) -> None:
        super().__init__(settings, scope)
        self._redis = Redis.from_url(str(settings.redis), decode_responses=True, socket_timeout=5)

    @asynccontextmanager
    async def lock(self, sender: str, seconds: float) -> AsyncIterator[Renew]:
        """The local lock comes first, since it serves its waiters in order."""
        name = f"{self._key(sender)}:lock"
        shared = self._redis.lock(name, seconds, sleep=0.01, blocking_timeout=LONGEST_WAIT, thread_local=False)
        async with super().lock(sender, seconds), _unavailable_on_error():
            if not await shared.acquire():
                raise HttpError(429, _BUSY)
            try:
                yield shared.reacquire
            finally:
                with suppress(RedisError):  # it expires by itself
                    await shared.release()

    async def exchange(self, sender: str, text: str) -> list[str]:
        key, settings = f"{self._key(sender)}:turns", self._settings
        async with _unavailable_on_error(), self._redis.pipeline() as steps:
            steps.lrange(key, 0, -1)
            steps.rpush(key, text)
            steps.ltrim(key, -settings.context_turns, -1)
            steps.expire(key, settings.context_seconds)
            return list((await steps.execute())[0])

    async def close(self) -> None:
        await self._redis.aclose()


@asynccontextmanager
async def _unavailable_on_error() -> AsyncIterator[None]:
    try:
        yield
    except RedisError as error:
        raise HttpError(503, f"Redis failed ({type(error).__name__})") from error

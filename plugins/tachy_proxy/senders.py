"""Per-sender state, bounded and expiring: a lock and a session."""

import asyncio
import hashlib
import json
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, cast
from weakref import WeakValueDictionary

from redis import RedisError
from redis.asyncio import Redis

from tachy import Session
from tachy_proxy.http import HttpError
from tachy_proxy.settings import ServeSettings

log = logging.getLogger("tachy")
Renew = Callable[[], Awaitable[object]]
LONGEST_WAIT = 60  # seconds behind the same sender's earlier messages
_BUSY = "this sender's earlier messages are still being answered; nothing was sent"
_NAMELESS = ("", "default")


class _Kept(NamedTuple):
    expiry: float
    content: bytes


class Senders:
    """State within one process. `scope` keeps different bots apart."""

    def __init__(self, settings: ServeSettings, scope: str) -> None:
        self._settings = settings
        self._scope = scope
        self._locks = WeakValueDictionary[str, asyncio.Lock]()  # a lock lives only while it is wanted
        self._sessions = OrderedDict[str, _Kept]()  # the next to expire comes first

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

    @asynccontextmanager
    async def session(self, sender: object) -> AsyncIterator[Session | None]:
        """The sender's session, which is kept unless the block raises. Callers with no name of their own get none."""
        if not isinstance(sender, str) or sender.strip() in _NAMELESS:
            yield None
            return
        key = f"{self._key(sender)}:session"
        stored = await self._load(key)
        session = self._opened(stored)
        yield session
        if stored or session.turns or session.data:
            await self._store(key, json.dumps(session.to_dict(), ensure_ascii=False).encode(errors="replace"))

    def _opened(self, stored: bytes | None) -> Session:
        turns = self._settings.context_turns
        if stored:
            try:
                return Session.from_dict({**json.loads(stored), "max_turns": turns})
            except (ValueError, TypeError):
                log.warning("a stored session could not be read, and starts afresh")
        return Session(turns)

    async def _load(self, key: str) -> bytes | None:
        self._forget_expired()
        kept = self._sessions.get(key)
        return kept.content if kept else None

    async def _store(self, key: str, content: bytes) -> None:
        self._sessions[key] = _Kept(time.monotonic() + self._settings.context_seconds, content)
        self._sessions.move_to_end(key)
        if len(self._sessions) > self._settings.max_senders:
            self._sessions.popitem(last=False)

    def _forget_expired(self) -> None:
        now = time.monotonic()
        while self._sessions and next(iter(self._sessions.values())).expiry <= now:
            self._sessions.popitem(last=False)

    async def close(self) -> None:
        self._sessions.clear()


class RedisSenders(Senders):
    """State shared between workers and replicas. Every key expires."""

    def __init__(self, settings: ServeSettings, scope: str) -> None:
        super().__init__(settings, scope)
        self._redis = Redis.from_url(str(settings.redis), socket_timeout=5)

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

    async def _load(self, key: str) -> bytes | None:
        async with _unavailable_on_error():
            return cast(bytes | None, await self._redis.get(key))

    async def _store(self, key: str, content: bytes) -> None:
        """The bot has answered by now, and a failure here must not lose that."""
        try:
            await self._redis.set(key, content, ex=self._settings.context_seconds)
        except RedisError as error:
            log.warning("a session was not saved: Redis failed (%s)", type(error).__name__)

    async def close(self) -> None:
        await self._redis.aclose()


@asynccontextmanager
async def _unavailable_on_error() -> AsyncIterator[None]:
    try:
        yield
    except RedisError as error:
        raise HttpError(503, f"Redis failed ({type(error).__name__})") from error

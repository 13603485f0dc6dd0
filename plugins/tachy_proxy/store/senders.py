"""Each sender's line of messages, session and records. A failing store never raises from here."""

import asyncio
import hashlib
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tachy import Session
from tachy_proxy.http import HttpError
from tachy_proxy.settings import ServeSettings
from tachy_proxy.store.base import Store, StoreError

log = logging.getLogger("tachy")
LONGEST_LINE = 1000  # of one sender's messages, in one process
_NAMELESS = ("", "default")
_SESSION = "session"


@dataclass
class _Line:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)  # it serves its waiters in order
    length: int = 0


class OpenSession(NamedTuple):
    session: Session | None
    save: Callable[[], Awaitable[None]]


class Senders:
    """`scope` keeps different bots apart. The store sees no sender's name."""

    def __init__(self, settings: ServeSettings, store: Store, scope: str) -> None:
        self._settings = settings
        self._store = store
        self._scope = scope
        self._lines: dict[str, _Line] = {}

    @asynccontextmanager
    async def line(self, sender: str) -> AsyncIterator[bool]:
        """Wait for the sender's earlier messages. It gives False if the store is down and only ours were awaited."""
        line = self._lines.setdefault(sender, _Line())
        if line.length >= LONGEST_LINE:
            raise HttpError(429, f"{LONGEST_LINE:,} of this sender's messages are waiting already; nothing was sent")
        line.length += 1
        try:
            with self._store.place_in_line(self._key(sender)) as wait_for_turn:
                async with line.lock:
                    has_store = True
                    try:
                        await wait_for_turn()
                    except StoreError:
                        has_store = False
                    yield has_store
        finally:
            line.length -= 1
            if not line.length:
                del self._lines[sender]

    async def open_session(self, sender: object) -> OpenSession:
        """Callers with no name of their own get none. Nor does anyone while the store is down."""
        if not isinstance(sender, str) or not has_name(sender):
            return OpenSession(None, _do_nothing)
        try:
            stored = await self._store.get(_SESSION, self._key(sender))
        except StoreError:
            return OpenSession(None, _do_nothing)
        session = self._session_from(stored)

        async def save() -> None:
            if stored or session.turns or session.data:
                content = json.dumps(session.to_dict(), ensure_ascii=False).encode(errors="replace")
                await self.remember(_SESSION, sender, content, self._settings.context_seconds)

        return OpenSession(session, save)

    def _session_from(self, stored: bytes | None) -> Session:
        turns = self._settings.context_turns
        if stored:
            try:
                return Session.from_dict({**json.loads(stored), "max_turns": turns})
            except (ValueError, TypeError):
                log.warning("a stored session could not be read, and starts afresh")
        return Session(turns)

    async def recall(self, kind: str, name: str, *, if_down: bytes | None = None) -> bytes | None:
        try:
            return await self._store.get(kind, self._key(name))
        except StoreError:
            return if_down

    async def remember(self, kind: str, name: str, content: bytes, seconds: int) -> None:
        """Give every record of one kind the same `seconds`."""
        with suppress(StoreError):
            await self._store.put(kind, self._key(name), content, seconds)

    async def forget(self, kind: str, name: str) -> None:
        with suppress(StoreError):
            await self._store.delete(kind, self._key(name))

    def _key(self, name: str) -> str:
        return hashlib.sha256(f"{self._scope} {name}".encode()).hexdigest()


def has_name(sender: str) -> bool:
    return sender.strip() not in _NAMELESS


async def _do_nothing() -> None:
    pass

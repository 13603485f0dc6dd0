"""The store's interface, and the store of a single process."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple, Protocol

from tachy import TachyError

WaitForTurn = Callable[[], Awaitable[None]]


class StoreError(TachyError):
    """The store is down, or too slow to wait for."""


class Store(Protocol):
    """Whatever is awaited may raise StoreError."""

    def place_in_line(self, key: str) -> AbstractContextManager[WaitForTurn]:
        """Take a place, at once, among the messages that all processes have for one sender."""

    async def get(self, kind: str, key: str) -> bytes | None: ...

    async def put(self, kind: str, key: str, content: bytes, seconds: int) -> None: ...

    async def delete(self, kind: str, key: str) -> None: ...

    async def check(self) -> None: ...

    async def close(self) -> None: ...


class _Kept(NamedTuple):
    expiry: float
    content: bytes


class MemoryStore:
    """It keeps the newest `capacity` records of each kind."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        # Records of one kind live equally long, so the next to expire comes first.
        self._kinds = defaultdict[str, OrderedDict[str, _Kept]](OrderedDict)

    @contextmanager
    def place_in_line(self, key: str) -> Iterator[WaitForTurn]:
        yield self.check  # there is no other process to wait for

    async def get(self, kind: str, key: str) -> bytes | None:
        records = self._kinds[kind]
        now = time.monotonic()
        while records and next(iter(records.values())).expiry <= now:
            records.popitem(last=False)
        kept = records.get(key)
        return kept.content if kept else None

    async def put(self, kind: str, key: str, content: bytes, seconds: int) -> None:
        records = self._kinds[kind]
        records[key] = _Kept(time.monotonic() + seconds, content)
        records.move_to_end(key)
        if len(records) > self._capacity:
            records.popitem(last=False)

    async def delete(self, kind: str, key: str) -> None:
        self._kinds[kind].pop(key, None)

    async def check(self) -> None:
        """Memory is always there."""

    async def close(self) -> None:
        self._kinds.clear()

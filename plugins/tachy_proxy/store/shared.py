"""The store that workers and replicas share, in Redis. Every key expires."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tachy_proxy.store.base import WaitForTurn
from tachy_proxy.store.link import Link

_LEASE_MILLISECONDS = 10_000  # how long a dead process keeps its places
_RENEWAL_SECONDS = 1.0
_FIRST_POLL_SECONDS = 0.002
_LONGEST_POLL_SECONDS = 0.05

# Join a sender's line, or renew a place in it, and tell whether that place is the first.
_STAND = """
local line, leases, ticket, lease = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
redis.call('HSET', leases, ticket, now + lease)
if not redis.call('LPOS', line, ticket) then redis.call('RPUSH', line, ticket) end
redis.call('PEXPIRE', line, lease)
redis.call('PEXPIRE', leases, lease)
local first = redis.call('LINDEX', line, 0)
while tonumber(redis.call('HGET', leases, first) or 0) <= now do
    redis.call('LPOP', line)
    redis.call('HDEL', leases, first)
    first = redis.call('LINDEX', line, 0)
end
return first == ticket and 1 or 0
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        self._link = Link(url)
        self._places: dict[str, str] = {}  # the line of each of our tickets
        self._renewing: asyncio.Task[None] | None = None

    @contextmanager
    def place_in_line(self, key: str) -> Iterator[WaitForTurn]:
        ticket = secrets.token_hex(8)
        joined = self._stand(key, ticket)
        self._places[ticket] = key
        if self._renewing is None:
            self._renewing = asyncio.create_task(self._renew_for_ever())

        async def wait_for_turn() -> None:
            is_first = await joined or await self._stand(key, ticket)
            pause = _FIRST_POLL_SECONDS
            while not is_first:
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_POLL_SECONDS)
                is_first = await self._stand(key, ticket)

        try:
            yield wait_for_turn
        finally:
            del self._places[ticket]
            self._link.post("LREM", _key("line", key), 0, ticket)
            self._link.post("HDEL", _key("leases", key), ticket)

    def _stand(self, key: str, ticket: str) -> asyncio.Future[Any]:
        return self._link.call("EVAL", _STAND, 2, _key("line", key), _key("leases", key), ticket, _LEASE_MILLISECONDS)

    async def _renew_for_ever(self) -> None:
        """So a turn keeps its place for as long as it runs."""
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            renewals = [self._stand(key, ticket) for ticket, key in self._places.items()]
            await asyncio.gather(*renewals, return_exceptions=True)

    async def get(self, kind: str, key: str) -> bytes | None:
        content: bytes | None = await self._link.call("GET", _key(kind, key))
        return content

    async def put(self, kind: str, key: str, content: bytes, seconds: int) -> None:
        await self._link.call("SET", _key(kind, key), content, "EX", seconds)

    async def delete(self, kind: str, key: str) -> None:
        self._link.post("DEL", _key(kind, key))

    async def check(self) -> None:
        # A write that writes nothing, since a Redis that is full or read-only still answers PING.
        await self._link.call("SET", "tachy:health", "", "XX")

    async def close(self) -> None:
        if self._renewing:
            self._renewing.cancel()
        await self._link.close()


def _key(kind: str, key: str) -> str:
    return f"tachy:{key}:{kind}"

"""Read what the upstream sends, within a bound."""

from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

import aiohttp
import msgspec

from tachy_upstream.errors import CutOffError, RefusedError
from tachy_upstream.settings import UpstreamError

LONGEST_REPLY = 16 << 20  # bytes, streamed or not
_TOO_LARGE = "the upstream's reply is too large"


async def at_most(chunks: AsyncIterable[bytes], limit: int, too_large: Exception) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise too_large
        yield chunk


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    return b"".join([chunk async for chunk in _chunks(response)])


async def read_lines(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """Each line that is not blank, as soon as it has arrived."""
    unfinished: list[bytes] = []
    async for chunk in _chunks(response):
        *line_ends, rest = chunk.split(b"\n")
        for line_end in line_ends:
            line = b"".join([*unfinished, line_end])
            unfinished = []
            if line.strip():
                yield line
        unfinished.append(rest)
    last_line = b"".join(unfinished)
    if last_line.strip():
        yield last_line


def _chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    return at_most(response.content.iter_any(), LONGEST_REPLY, CutOffError(_TOO_LARGE))


async def check_status(response: aiohttp.ClientResponse) -> None:
    if response.status == 504:  # a gateway gave up, and the bot behind it may still be at work
        raise CutOffError("the upstream answered 504")
    if response.status >= 500:
        raise UpstreamError(f"the upstream answered {response.status}")
    if response.status >= 300:
        raise RefusedError(response.status, list(response.headers.items()), await read_body(response))


def decode(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise CutOffError("the upstream's reply is not JSON") from error

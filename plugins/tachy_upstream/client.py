"""The HTTP client for the upstream."""

from collections.abc import AsyncIterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlencode

import aiohttp
import msgspec
from yarl import URL

from tachy import ConfigError, Understanding
from tachy_upstream.replies import read_reply
from tachy_upstream.settings import UpstreamError, UpstreamSettings

Pairs = Sequence[tuple[str, str]]
LONGEST_REPLY = 16 << 20  # bytes


class Caller(NamedTuple):
    """On whose behalf a request is made: the token for the mapping, and headers and parameters to relay."""

    token: str | None = None
    headers: Pairs = ()
    query: Pairs = ()
    extra_body: dict[str, Any] | None = None


class Answer(NamedTuple):
    understanding: Understanding
    reply: Any
    headers: Pairs


class RefusedError(UpstreamError):
    """The upstream answered with a redirect or a client error, which a proxy hands on as it is."""

    def __init__(self, status: int, headers: Pairs, body: bytes) -> None:
        hint = "; check the token" if status in (401, 403) else "; check the URL" if status == 404 else ""
        super().__init__(f"the upstream answered {status}{hint}", status)
        self.headers, self.body = headers, body


@contextmanager
def named_failures() -> Iterator[None]:
    """aiohttp's own messages may hold the URL, and with it a token or the text."""
    try:
        yield
    except TimeoutError as error:
        raise UpstreamError("the upstream did not answer in time", 504) from error
    except aiohttp.ClientConnectorError as error:
        raise UpstreamError(f"cannot reach the upstream at {error.host}:{error.port}: {error.strerror}") from error
    except aiohttp.ClientError as error:
        raise UpstreamError(f"the connection to the upstream failed ({type(error).__name__})") from error


async def read_at_most(chunks: AsyncIterable[bytes], limit: int, too_large: Exception) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    too_large = UpstreamError("the upstream's reply is too large")
    return await read_at_most(response.content.iter_any(), LONGEST_REPLY, too_large)


async def check_status(response: aiohttp.ClientResponse) -> None:
    if response.status >= 500:
        raise UpstreamError(f"the upstream answered {response.status}")
    if response.status >= 300:
        raise RefusedError(response.status, list(response.headers.items()), await read_body(response))


def decode(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise UpstreamError("the upstream's reply is not JSON") from error


class Client:
    """Create it inside the event loop that will use it."""

    def __init__(self, settings: UpstreamSettings) -> None:
        if settings.url is None:
            raise ConfigError("[upstream] needs a `url`")
        self.settings, self.mapping, self.base = settings, settings.full_mapping(), URL(settings.url.rstrip("/"))
        self.session = aiohttp.ClientSession(
            # An idle connection is dropped before any server would drop it, since a turn cannot be sent again.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            cookie_jar=aiohttp.DummyCookieJar(),  # one caller's cookies must not reach another
            timeout=aiohttp.ClientTimeout(total=settings.timeout),
        )

    def url(self, quoted_path: str, query: str = "") -> URL:
        """Both parts are sent exactly as given."""
        path = self.base.raw_path.rstrip("/") + quoted_path
        return URL.build(
            scheme=self.base.scheme, authority=self.base.raw_authority, path=path, query_string=query, encoded=True
        )

    async def ask(self, text: str, caller: Caller) -> Answer:
        mapping, token = self.mapping, caller.token
        if mapping.max_length and len(text) > mapping.max_length:
            raise UpstreamError(f"the upstream takes at most {mapping.max_length} characters in a query")
        query = dict(caller.query) | _filled(mapping.query, text, token)
        headers = [*caller.headers, *_filled(mapping.headers, text, token).items()]
        body = None
        if mapping.body is not None:
            body = msgspec.json.encode((caller.extra_body or {}) | _filled(mapping.body, text, token))
            headers.append(("Content-Type", "application/json"))
        url = self.url(mapping.path, urlencode(query))
        with named_failures():
            try:
                return await self._send(url, headers, body, text)
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
                return await self._send(url, headers, body, text)  # parsing changes nothing, so once more is safe

    async def _send(self, url: URL, headers: Pairs, body: bytes | None, text: str) -> Answer:
        request = self.session.request(self.mapping.method, url, data=body, headers=headers, allow_redirects=False)
        async with request as response:
            await check_status(response)
            reply = decode(await read_body(response))
        return Answer(read_reply(reply, text, self.mapping), reply, list(response.headers.items()))


def _filled(template: Any, text: str, token: str | None) -> Any:
    if isinstance(template, dict):
        wanted = {key: value for key, value in template.items() if token or "{token}" not in str(value)}
        return {key: _filled(value, text, token) for key, value in wanted.items()}
    if isinstance(template, list):
        return [_filled(item, text, token) for item in template]
    # The text goes in last, so that a message which says {token} is not given the token.
    return template.replace("{token}", token or "").replace("{text}", text) if isinstance(template, str) else template

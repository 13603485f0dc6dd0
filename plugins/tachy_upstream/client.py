"""The HTTP client for the upstream."""

from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import aiohttp
import msgspec
from yarl import URL

from tachy import ConfigError, Understanding
from tachy_upstream.bodies import check_status, decode, read_body
from tachy_upstream.credentials import Caller, Credentials
from tachy_upstream.errors import Pairs, named_failures
from tachy_upstream.mappings import RequestMapping
from tachy_upstream.paths import filled
from tachy_upstream.replies import read_reply
from tachy_upstream.settings import UpstreamError, UpstreamSettings

# An idle connection is dropped before any server would drop it, since a turn cannot be sent again.
_IDLE_SECONDS = 2
# For a turn. When a crowd fills the bot's backlog, TCP tries again at ever longer intervals.
_CONNECT_SECONDS = 70


class Answer(NamedTuple):
    understanding: Understanding
    reply: Any
    headers: Pairs


class Client:
    """Create it inside the event loop that will use it."""

    def __init__(self, settings: UpstreamSettings) -> None:
        if settings.url is None:
            raise ConfigError("[upstream] needs a `url`")
        self.settings = settings
        self.nlu = settings.nlu_mapping()
        self.chat = settings.chat_mapping()
        self.credentials = Credentials(settings)
        self.base = URL(settings.url.rstrip("/"))
        self.connect_seconds = max(settings.timeout, _CONNECT_SECONDS)
        self.turn_timeout = aiohttp.ClientTimeout(total=settings.turn_timeout, sock_connect=self.connect_seconds)
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),  # one caller's cookies must not reach another
            timeout=aiohttp.ClientTimeout(total=settings.timeout),
        )

    def url(self, quoted_path: str, query: str = "") -> URL:
        """Both parts are sent exactly as given."""
        path = self.base.raw_path.rstrip("/") + quoted_path
        return URL.build(
            scheme=self.base.scheme, authority=self.base.raw_authority, path=path, query_string=query, encoded=True
        )

    async def get(self, quoted_path: str, caller: Caller) -> Any:
        """The JSON of one of Rasa's routes."""
        with named_failures():
            async with self.start_get(quoted_path, caller) as response:
                await check_status(response)
                return decode(await read_body(response))

    def start_get(self, quoted_path: str, caller: Caller) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        query = dict(caller.query)
        if caller.token:
            query["token"] = caller.token
        url = self.url(quoted_path, urlencode(query))
        return self.session.get(url, headers=caller.headers, allow_redirects=False)

    def request(
        self, mapping: RequestMapping, values: dict[str, str], caller: Caller, timeout: aiohttp.ClientTimeout
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        """The mapping's request, with these values for its placeholders."""
        values = values | {"token": caller.token or ""}
        path = filled(mapping.path, {name: quote(value, safe="") for name, value in values.items()})
        query = dict(caller.query) | filled(mapping.query, values)
        mapped_headers = filled(mapping.headers, values)
        leaves_the_path = ".." in path.split("/")
        breaks_a_header = not all(value.isprintable() for value in mapped_headers.values())
        if leaves_the_path or breaks_a_header:
            raise UpstreamError("the sender, text or token cannot stand where the mapping puts it", 400)
        headers = [*caller.headers, *mapped_headers.items()]
        body = None
        if mapping.body is not None:
            body = msgspec.json.encode((caller.extra_body or {}) | filled(mapping.body, values))
            headers.append(("Content-Type", "application/json"))
        elif mapping.form is not None:
            body = urlencode(filled(mapping.form, values)).encode()
            headers.append(("Content-Type", "application/x-www-form-urlencoded"))
        url = self.url(path, urlencode(query))
        return self.session.request(
            mapping.method, url, data=body, headers=headers, allow_redirects=False, timeout=timeout
        )

    async def ask(self, text: str, caller: Caller) -> Answer:
        """Have the NLU understand a text."""
        with named_failures():
            try:
                return await self._ask_once(text, caller)
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
                return await self._ask_once(text, caller)  # parsing changes nothing, so once more is safe

    async def _ask_once(self, text: str, caller: Caller) -> Answer:
        mapping = self.nlu
        assert mapping
        if mapping.max_length and len(text) > mapping.max_length:
            raise UpstreamError(f"the upstream takes at most {mapping.max_length} characters in a query")
        async with self.request(mapping, {"text": text}, caller, self.session.timeout) as response:
            await check_status(response)
            reply = decode(await read_body(response))
        return Answer(read_reply(reply, text, mapping), reply, list(response.headers.items()))

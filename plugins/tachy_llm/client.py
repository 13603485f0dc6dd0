"""Ask an OpenAI-compatible server for JSON under a schema."""

import asyncio
import hashlib
from collections import OrderedDict
from functools import cached_property
from typing import Annotated, Any, TypeVar

import aiohttp
import msgspec

from tachy_llm import metrics
from tachy_llm.chats import Chat
from tachy_llm.errors import NoAnswerError
from tachy_llm.limits import Limits
from tachy_llm.settings import LlmSettings

Answer = TypeVar("Answer")
LONGEST_REPLY = 1 << 18  # bytes
_HINTS = {
    400: "check `model`, `prompt_tokens` and `omitted_fields`",
    401: "check the key",
    403: "check the key",
    404: "check `model`, and that `url` ends in /v1",
    429: "lower `calls_per_minute`",
}
_Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 32)]


class _Said(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class Client:
    """For one event loop. The caller sets the deadline."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._limits = Limits(settings.calls_per_minute, settings.calls_at_once)
        self._cache: OrderedDict[bytes, _Choice] = OrderedDict()  # the one that was used last comes last

    async def close(self) -> None:
        _CLIENTS.pop(asyncio.get_running_loop(), None)
        await self._session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Opened late, so that a start-up that fails leaves nothing open."""
        headers = {"Content-Type": "application/json"}
        if self._settings.key:
            headers["Authorization"] = f"Bearer {self._settings.key}"
        # An idle connection is dropped before any server would drop it.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2)
        return aiohttp.ClientSession(connector=connector, headers=headers)

    async def ask(self, chat: Chat, shape: type[Answer]) -> Answer:
        choice = await self._choice(msgspec.json.encode(self._request(chat)))
        if choice.finish_reason == "length":
            raise NoAnswerError("refused", "it is cut short; if the model thinks aloud, turn that off")
        # A server that ignores the schema may put the JSON in a code fence.
        content = choice.message.content or ""
        try:
            return msgspec.json.decode(content[content.find("{") : content.rfind("}") + 1], type=shape)
        except (ValueError, RecursionError) as error:
            raise NoAnswerError("refused", "it is not JSON under the schema") from error

    def _request(self, chat: Chat) -> dict[str, Any]:
        schema = {"name": "answer", "strict": True, "schema": chat.schema}
        fields = {
            "model": self._settings.model,
            "messages": chat.turns,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
            "max_tokens": chat.answer_tokens,
        }
        for name in self._settings.omitted_fields:
            fields.pop(name, None)
        return fields | self._settings.extra_fields

    async def _choice(self, body: bytes) -> _Choice:
        """Bad answers are kept too, since asking again would only pay for the same one."""
        key = hashlib.sha256(body).digest()
        if key in self._cache:
            metrics.CACHE_HITS.inc()
            self._cache.move_to_end(key)
            return self._cache[key]
        with self._limits.call(), metrics.SECONDS.time():
            metrics.CALLS.inc()
            completion = _decoded(await self._post(body))
        if completion.usage:
            metrics.TOKENS.labels("prompt").inc(completion.usage.prompt_tokens or 0)
            metrics.TOKENS.labels("completion").inc(completion.usage.completion_tokens or 0)
        self._cache[key] = completion.choices[0]
        if len(self._cache) > self._settings.cache_size:
            self._cache.popitem(last=False)
        return completion.choices[0]

    async def _post(self, body: bytes) -> bytes:
        """No redirect is followed, so the text goes only where the user said. A server's error may quote the text."""
        reply = bytearray()
        try:
            async with self._session.post(self._settings.endpoint, data=body, allow_redirects=False) as response:
                if response.status != 200:
                    hint = _HINTS.get(response.status, "see its log")
                    raise NoAnswerError("error", f"the server answered {response.status}; {hint}")
                async for chunk in response.content.iter_any():
                    reply += chunk
                    if len(reply) > LONGEST_REPLY:
                        raise NoAnswerError("error", "the server's reply is too large")
        except aiohttp.ClientConnectorError as error:
            raise NoAnswerError("error", f"cannot reach the server at {error.host}:{error.port}") from error
        except aiohttp.ClientError as error:
            raise NoAnswerError("error", f"the connection to the server failed ({type(error).__name__})") from error
        return bytes(reply)


_CLIENTS: dict[asyncio.AbstractEventLoop, Client] = {}


def shared_client(settings: LlmSettings) -> Client:
    """A pipeline has one event loop, and its plugins share one set of caps."""
    return _CLIENTS.setdefault(asyncio.get_running_loop(), Client(settings))


def _decoded(reply: bytes) -> _Completion:
    try:
        return msgspec.json.decode(reply, type=_Completion)
    except (ValueError, RecursionError) as error:
        raise NoAnswerError("error", "the server's reply is not a chat completion; check `url`") from error

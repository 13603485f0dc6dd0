"""Rasa's REST channel: one turn for each query, without ever feeding a query to a form."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tachy import TachyError
from tachy_proxy.http import (
    OF_BODY,
    HttpError,
    decode_body,
    encode,
    error_response,
    json_response,
    read_body,
    relayed_headers,
    with_headers,
)
from tachy_proxy.state import State
from tachy_proxy.tracker import Conversation, conversation_of
from tachy_upstream import UpstreamError
from tachy_upstream.client import Caller, Pairs, check_status, decode, named_failures
from tachy_upstream.client import read_body as read_reply

PATH = "/webhooks/rest/webhook"
# A held query's button sends this. As plain text, an early press would be taken as the form's answer.
HELD = "/tachy_held "


class _Exchange:
    """One message from a customer. `output` gets each of the bot's messages, and at last None or the error."""

    def __init__(self, state: State, request: Request, body: dict[str, Any]) -> None:
        assert state.client
        self._state, self._client, self._body, self._query = state, state.client, body, request.url.query
        self._caller = Caller(request.query_params.get("token"), relayed_headers(request, state.id, OF_BODY))
        self._sender = "default" if body.get("sender") is None else str(body["sender"])
        self.is_streamed = request.query_params.get("stream", "").lower() == "true"
        self.output = asyncio.Queue[dict[str, Any] | TachyError | None]()
        self.headers: Pairs = ()
        self.unsent: list[str] = []

    async def run(self) -> None:
        outcome: TachyError | None = HttpError(500, "tachy failed while sending the turns")
        try:
            async with self._state.senders.lock(self._sender, 3 * self._client.settings.timeout) as renew:
                turns = await self._turns(self._body["message"])
                for number, (_, text) in enumerate(turns):
                    await renew()
                    self.unsent = rest = [shown for shown, _ in turns[number + 1 :]]
                    offered_buttons = await self._send(text)
                    if rest and (offered_buttons or await self._conversation() is not Conversation.FREE):
                        self._hold(rest, self._state.settings.held_text)
                        break
            outcome = None
        except TachyError as error:
            outcome = error
        finally:
            self.output.put_nowait(outcome)

    async def _conversation(self) -> Conversation:
        return await conversation_of(self._client, self._sender, self._caller)

    async def _turns(self, text: str) -> list[tuple[str, str]]:
        """Each query as the customer would read it, and as the bot gets it."""
        preprocessor, conversation = self._state.preprocessor, await self._conversation()
        if text.startswith(HELD):
            text = text.removeprefix(HELD)
            if conversation in (Conversation.FORM, Conversation.UNKNOWN):
                self._hold([text], self._state.settings.busy_text)
                return []
        if conversation is Conversation.FREE:
            prepared = await preprocessor.prepare(text, await preprocessor.context_for(self._body.get("sender"), text))
        else:
            prepared = preprocessor.untouched(text, conversation)
        if prepared.texts in ([], [text.strip()]):
            return [(text, text)]
        return [(query.text, sent) for query, sent in zip(prepared.preview().queries, prepared.texts, strict=True)]

    async def _send(self, text: str) -> bool:
        """Send one turn, once only, and tell whether the bot offered buttons."""
        headers = [*self._caller.headers, ("Content-Type", "application/json")]
        url, body = self._client.url(PATH, self._query), encode(self._body | {"message": text})
        offered = False
        with named_failures():
            async with self._client.session.post(url, data=body, headers=headers, allow_redirects=False) as response:
                await check_status(response)
                self.headers = self.headers or list(response.headers.items())
                async for message in self._messages(response):
                    if not isinstance(message, dict):
                        raise UpstreamError("the upstream's reply is not a list of messages")
                    offered |= bool(message.get("buttons") or message.get("quick_replies"))
                    self.output.put_nowait(message)
        return offered

    async def _messages(self, response: Any) -> AsyncIterator[Any]:
        if not self.is_streamed:
            messages = decode(await read_reply(response))
            for message in messages if isinstance(messages, list) else [None]:
                yield message
            return
        pending = b""
        async for chunk in response.content.iter_any():
            *lines, pending = (pending + chunk).split(b"\n")
            for line in filter(bytes.strip, lines):
                yield decode(line)
        if pending.strip():
            yield decode(pending)

    def _hold(self, queries: list[str], notice: str) -> None:
        self._state.metrics.held.inc(len(queries))
        buttons = [{"title": query, "payload": HELD + query} for query in queries]
        self.output.put_nowait({"recipient_id": self._sender, "text": notice, "buttons": buttons})


async def webhook(state: State, request: Request) -> Response:
    body = decode_body(await read_body(request, state.settings.max_body), dict[str, Any])
    if not isinstance(body.get("message"), str):
        raise HttpError(400, "the body needs `message`, a string")
    exchange = _Exchange(state, request, body)
    state.start(exchange.run())
    replies = []
    while isinstance(item := await exchange.output.get(), dict):
        replies.append(item)
        if exchange.is_streamed:
            return with_headers(
                StreamingResponse(_lines(item, exchange), media_type="text/event-stream"), exchange.headers
            )
    if item:
        # The earlier turns took effect, so their replies must not be lost.
        return error_response(item, replies=replies, unsent=exchange.unsent)
    response = Response(media_type="text/event-stream") if exchange.is_streamed else json_response(replies)
    return with_headers(response, exchange.headers)


async def _lines(item: dict[str, Any] | TachyError | None, exchange: _Exchange) -> AsyncIterator[bytes]:
    while isinstance(item, dict):
        yield encode(item) + b"\n"
        item = await exchange.output.get()
    if item:
        yield encode({"error": str(item), "unsent": exchange.unsent}) + b"\n"

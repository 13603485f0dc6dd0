"""Rasa's REST channel: one turn for each query, without ever feeding a query to a form."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tachy import ParsedQuery, Prepared, Reply, Session, TachyError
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
from tachy_proxy.senders import Renew
from tachy_proxy.state import State
from tachy_proxy.tracker import Conversation, conversation_of
from tachy_upstream import UpstreamError
from tachy_upstream.client import Caller, Pairs, check_status, decode, named_failures
from tachy_upstream.client import read_body as read_reply

PATH = "/webhooks/rest/webhook"
# A held query's button sends this. As plain text, an early press would be taken as the form's answer.
HELD = "/tachy_held "


class _Turn(NamedTuple):
    query: ParsedQuery | None
    shown: str  # as the customer would read it
    sent: str  # as the bot gets it


class _Exchange:
    """One message from a customer. `output` gets each of the bot's messages, and at last None or the error."""

    def __init__(self, state: State, request: Request, body: dict[str, Any]) -> None:
        assert state.client
        self._state = state
        self._client = state.client
        self._body = body
        self._query = request.url.query
        self._caller = Caller(request.query_params.get("token"), relayed_headers(request, state.id, OF_BODY))
        self._sender = "default" if body.get("sender") is None else str(body["sender"])
        self.is_streamed = request.query_params.get("stream", "").lower() == "true"
        self.output = asyncio.Queue[dict[str, Any] | TachyError | None]()
        self.headers: Pairs = ()
        self.unsent: list[str] = []
        self._replies: list[Reply] = []  # one for each turn that the bot took

    async def run(self) -> None:
        outcome: TachyError | None = HttpError(500, "tachy failed while sending the turns")
        senders = self._state.senders
        name = None if self._body.get("sender") is None else self._sender
        try:
            async with (
                senders.lock(self._sender, 3 * self._client.settings.timeout) as renew,
                senders.session(name) as session,
            ):
                failure = await self._converse(self._body["message"], session, renew)
            outcome = failure
        except TachyError as error:
            outcome = error
        finally:
            self.output.put_nowait(outcome)

    async def _converse(self, text: str, session: Session | None, renew: Renew) -> TachyError | None:
        """A failure is raised if the bot has taken no turn. After that it is returned, so the session is kept."""
        conversation = await self._conversation()
        if text.startswith(HELD):
            text = text.removeprefix(HELD)
            if conversation in (Conversation.FORM, Conversation.UNKNOWN):
                self.output.put_nowait(self._notice([text], self._state.settings.busy_text))
                return None
        prepared = await self._prepared(text, session, conversation)
        failure = None
        try:
            await self._take_turns(_turns(text, prepared), renew)
        except TachyError as error:
            if not self._replies:
                raise
            failure = error
        if self._state.preprocessor.edits_replies:
            for reply in await self._state.preprocessor.reply(prepared, self._replies):
                for message in reply.messages:
                    self.output.put_nowait(message)
        return failure

    async def _conversation(self) -> Conversation:
        return await conversation_of(self._client, self._sender, self._caller)

    async def _prepared(self, text: str, session: Session | None, conversation: Conversation) -> Prepared:
        preprocessor = self._state.preprocessor
        # Like the tracker, the NLU is behind Rasa's token, and its answers are not for the caller.
        nlu = self._state.nlu_for(self._caller._replace(token=self._client.settings.token or self._caller.token))
        if conversation is Conversation.FREE:
            prepared = await preprocessor.process(text, session, nlu, wants_intents=False)
        else:
            prepared = await preprocessor.untouched(text, session, conversation)
        if not prepared.is_finished:
            await preprocessor.runner.finish(prepared, nlu, None)
        return prepared

    async def _take_turns(self, turns: list[_Turn], renew: Renew) -> None:
        for number, turn in enumerate(turns):
            await renew()
            self.unsent = [later.shown for later in turns[number + 1 :]]
            offered_buttons = await self._send(turn)
            if self.unsent and (offered_buttons or await self._conversation() is not Conversation.FREE):
                self._replies.append(Reply(None, []))
                self._pass_on(self._notice(self.unsent, self._state.settings.held_text))
                return

    def _pass_on(self, message: dict[str, Any]) -> None:
        """`reply` hooks see all the replies together, so with them nothing goes out before the last turn."""
        if self._state.preprocessor.edits_replies:
            self._replies[-1].messages.append(message)
        else:
            self.output.put_nowait(message)

    async def _send(self, turn: _Turn) -> bool:
        """Send one turn, once only, and tell whether the bot offered buttons."""
        headers = [*self._caller.headers, ("Content-Type", "application/json")]
        url = self._client.url(PATH, self._query)
        body = encode(self._body | {"message": turn.sent})
        offered = False
        with named_failures():
            async with self._client.session.post(url, data=body, headers=headers, allow_redirects=False) as response:
                await check_status(response)
                self.headers = self.headers or list(response.headers.items())
                self._replies.append(Reply(turn.query, []))
                async for message in self._messages(response):
                    if not isinstance(message, dict):
                        raise UpstreamError("the upstream's reply is not a list of messages")
                    offered |= bool(message.get("buttons") or message.get("quick_replies"))
                    self._pass_on(message)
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

    def _notice(self, queries: list[str], text: str) -> dict[str, Any]:
        """The message that offers held queries as buttons."""
        self._state.metrics.held.inc(len(queries))
        buttons = [{"title": query, "payload": HELD + query} for query in queries]
        return {"recipient_id": self._sender, "text": text, "buttons": buttons}


def _turns(text: str, prepared: Prepared) -> list[_Turn]:
    """A message that needs no change keeps even the blanks at its ends."""
    queries = prepared.preview().queries
    if not queries:
        return [_Turn(None, text, text)]
    if prepared.texts == [text.strip()]:
        return [_Turn(queries[0], text, text)]
    return [_Turn(query, query.text, sent) for query, sent in zip(queries, prepared.texts, strict=True)]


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

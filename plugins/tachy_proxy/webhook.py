"""The webhook route. It speaks Rasa's REST channel to the caller, whatever bot is behind it."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tachy_proxy.access import is_refusal, is_trusted, presented_token
from tachy_proxy.bots.mapped import MappedBot
from tachy_proxy.bots.rasa import RasaBot
from tachy_proxy.http import (
    OF_BODY,
    HttpError,
    decode_body,
    encode,
    error_response,
    json_response,
    own_mark,
    read_body,
    relayed_headers,
    with_headers,
)
from tachy_proxy.state import State
from tachy_proxy.turns.bot import Bot, Said
from tachy_proxy.turns.delivery import Incoming, Outcome
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import Pairs

_STREAM = "text/event-stream"
_Output = asyncio.Queue[Said | Outcome]  # each message for the customer, and last the outcome


async def webhook(state: State, request: Request) -> Response:
    caller = _caller(state, request)
    body = decode_body(await read_body(request, state.settings.max_body), dict[str, Any])
    if not isinstance(body.get("message"), str):
        raise HttpError(400, "the body needs `message`, a string")
    is_streamed = request.query_params.get("stream", "").lower() == "true"
    query = request.scope["query_string"].decode("latin-1")
    bot = bot_for(state, caller, body, query, is_streamed=is_streamed)
    output = _Output()
    state.start(_deliver(state, Incoming(body["message"], _message_id(request, body)), bot, caller, output))
    item = await output.get()
    if is_streamed and (not isinstance(item, Outcome) or item.said):
        return with_headers(StreamingResponse(_lines(item, output), media_type=_STREAM), _headers_of(bot))
    while not isinstance(item, Outcome):
        item = await output.get()
    if item.error:
        # The earlier turns took effect, so their replies must not be lost.
        return error_response(item.error, replies=item.said, unsent=item.unsent)
    response = Response(media_type=_STREAM) if is_streamed else json_response(item.said)
    return with_headers(response, _headers_of(bot))


def _caller(state: State, request: Request) -> Caller:
    """Rasa gets the caller's own request. Another bot gets our credentials only for a caller whom we trust."""
    assert state.upstream
    if state.is_rasa:
        headers = relayed_headers(request, state.id, OF_BODY)
        return Caller(request.query_params.get("token"), headers, request.query_params.multi_items())
    marked = Caller(headers=[own_mark(request, state.id)])
    if is_trusted(request, state.settings.token):
        return state.upstream.client.credentials.own(marked)
    return marked._replace(token=presented_token(request))


def bot_for(state: State, caller: Caller, body: dict[str, Any], query: str = "", *, is_streamed: bool = False) -> Bot:
    assert state.upstream
    client = state.upstream.client
    bot: Bot
    if state.is_rasa:
        bot = RasaBot(client, state.upstream.trackers, caller, body, query, is_streamed=is_streamed)
    else:
        bot = MappedBot(client, state.senders, caller)
    bot.sender = "default" if body.get("sender") is None else str(body["sender"])
    channel = body.get("input_channel")
    bot.channel = str(channel) if state.deliveries.offers.knows(channel) else "rest"
    bot.nlu = state.nlu_behind(caller)
    return bot


def _message_id(request: Request, body: dict[str, Any]) -> str | None:
    metadata = body.get("metadata")
    candidates = [request.headers.get("idempotency-key"), body.get("message_id")]
    if isinstance(metadata, dict):
        candidates.append(metadata.get("message_id"))
    return next((str(found) for found in candidates if found not in (None, "")), None)


async def _deliver(state: State, incoming: Incoming, bot: Bot, caller: Caller, output: _Output) -> None:
    """A caller who is not known to be accepted has their message sent untouched, and the bot's answer decides."""
    assert state.upstream
    gate = state.upstream.webhook_gate
    outcome = Outcome(error=HttpError(500, "tachy failed while sending the turns"))
    try:
        is_accepted = await is_accepted_caller(state, caller)
        outcome = await state.deliveries.deliver(incoming._replace(is_accepted=is_accepted), bot, output.put_nowait)
        if is_refusal(outcome.error):
            gate.note(caller, is_accepted=False)
        elif outcome.may_have_run and not is_accepted:
            gate.note(caller, is_accepted=True)
    finally:
        output.put_nowait(outcome)
    if state.shadow and not outcome.error:
        await state.shadow.observe(incoming.text, bot.sender, bot.nlu)


async def is_accepted_caller(state: State, caller: Caller) -> bool:
    assert state.upstream
    gate = state.upstream.webhook_gate
    verdict = gate.verdict(caller)
    if verdict is not None:
        return verdict
    if state.is_rasa:
        return await gate.refusal(caller) is None
    # Another bot has no harmless request to knock with, so only our own credentials are taken on trust.
    ours = state.upstream.own_caller.token or ""
    return hmac.compare_digest(ours.encode(), (caller.token or "").encode())


def _headers_of(bot: Bot) -> Pairs:
    return bot.headers if isinstance(bot, RasaBot) else ()


async def _lines(item: Said | Outcome, output: _Output) -> AsyncIterator[bytes]:
    while not isinstance(item, Outcome):
        yield encode(item) + b"\n"
        item = await output.get()
    if item.is_repeat:
        for said in item.said:
            yield encode(said) + b"\n"
    if item.error:
        yield encode({"error": str(item.error), "unsent": item.unsent}) + b"\n"

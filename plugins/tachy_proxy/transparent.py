"""Rasa's routes in shadow mode."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy_proxy.http import OF_BODY, HttpError, encode, relayed_headers
from tachy_proxy.passthrough import relay
from tachy_proxy.state import State
from tachy_upstream.credentials import Caller


async def pass_and_observe(state: State, request: Request, text_field: str, sender_field: str) -> Response:
    """The bot gets the caller's bytes and the caller the bot's, whatever they are."""
    assert state.shadow
    chunks = request.stream()
    body = await _first_bytes(chunks, state.settings.max_body)
    is_whole = len(body) <= state.settings.max_body
    fields = _json_object(body) if is_whole else {}
    text = fields.get(text_field)
    if state.preprocessor.has_required_plugins:
        body = await _with_hidden(state, body, fields, text_field)
    response = await relay(state, request, body if is_whole else _joined(body, chunks))
    if isinstance(text, str) and response.status_code < 300:
        state.metrics.untouched.labels("shadow").inc()
        caller = Caller(request.query_params.get("token"), relayed_headers(request, state.id, OF_BODY))
        sender = None if fields.get(sender_field) is None else str(fields[sender_field])
        state.start(state.shadow.observe(text, sender, state.nlu_behind(caller)))
    return response


async def _with_hidden(state: State, body: bytes, fields: dict[str, Any], text_field: str) -> bytes:
    """The one exception to transparency: a required plugin, such as a mask, sees everything that is sent."""
    text = fields.get(text_field)
    if not isinstance(text, str):
        raise HttpError(400, f"a required plugin must see the message, so the body needs `{text_field}`, a string")
    visible = await state.preprocessor.visible_text(text, None)
    return body if visible == text else encode(fields | {text_field: visible})


async def _first_bytes(chunks: AsyncIterator[bytes], limit: int) -> bytes:
    """All of them, or just over `limit`."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


async def _joined(first: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield first
    async for chunk in rest:
        yield chunk


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}

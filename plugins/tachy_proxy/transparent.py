"""Rasa's routes in shadow mode."""

from collections.abc import AsyncIterator
from typing import Any, NamedTuple

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy_proxy.http import OF_BODY, HttpError, encode, json_response, relayed_headers
from tachy_proxy.passthrough import relay
from tachy_proxy.state import State
from tachy_upstream.credentials import Caller


class _Post(NamedTuple):
    body: bytes  # all of it, unless there is a `rest`
    rest: AsyncIterator[bytes] | None
    fields: dict[str, Any]  # empty if the body is no JSON object, or too large to read

    @property
    def content(self) -> bytes | AsyncIterator[bytes]:
        return _joined(self.body, self.rest) if self.rest else self.body


async def pass_any_size(state: State, request: Request) -> Response:
    post = await _read(state, request)
    return await relay(state, request, post.content)


async def observed_webhook(state: State, request: Request) -> Response:
    return await _relay_and_observe(state, request, await _read(state, request), "message", "sender")


async def observed_parse(state: State, request: Request) -> Response:
    """A loop is still looked for, though no caller waits for that."""
    assert state.upstream
    assert state.upstream.loops
    loops = state.upstream.loops
    post = await _read(state, request)
    canary = loops.answer_to(str(post.fields.get("text")))
    if canary:
        return json_response(canary)
    if loops.is_looping:
        await loops.ensure(state.upstream.own_caller)
    elif loops.is_due:
        state.start(state.upstream.look_for_loop())
    return await _relay_and_observe(state, request, post, "text", "message_id")


async def _relay_and_observe(
    state: State, request: Request, post: _Post, text_field: str, sender_field: str
) -> Response:
    """The bot gets the caller's bytes and the caller the bot's, whatever they are."""
    assert state.shadow
    if state.preprocessor.has_required_plugins:
        post = post._replace(body=await _with_hidden(state, post.body, post.fields, text_field))
    response = await relay(state, request, post.content)
    text = post.fields.get(text_field)
    if isinstance(text, str) and response.status_code < 300:
        state.metrics.untouched.labels("shadow").inc()
        caller = Caller(request.query_params.get("token"), relayed_headers(request, state.id, OF_BODY))
        sender = post.fields.get(sender_field)
        state.start(state.shadow.observe(text, None if sender is None else str(sender), state.nlu_behind(caller)))
    return response


async def _read(state: State, request: Request) -> _Post:
    chunks = request.stream()
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > state.settings.max_body:
            return _Post(bytes(body), chunks, {})
    return _Post(bytes(body), None, _json_object(bytes(body)))


async def _with_hidden(state: State, body: bytes, fields: dict[str, Any], text_field: str) -> bytes:
    """The one exception to transparency: a required plugin, such as a mask, sees everything that is sent."""
    text = fields.get(text_field)
    if not isinstance(text, str):
        raise HttpError(400, f"a required plugin must see the message, so the body needs `{text_field}`, a string")
    visible = await state.preprocessor.visible_text(text, None)
    return body if visible == text else encode(fields | {text_field: visible})


async def _joined(first: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield first
    async for chunk in rest:
        yield chunk


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}

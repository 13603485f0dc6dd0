"""The routes that understand a message and change nothing: /model/parse and /v1/parse."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy import MAX_PARSE_LENGTH, Prepared, Result
from tachy_proxy.http import OF_BODY, HttpError, decode_body, json_response, read_body, relayed_headers, with_headers
from tachy_proxy.rasa_reply import payload_reply, rasa_reply
from tachy_proxy.state import State
from tachy_upstream import UpstreamError
from tachy_upstream.client import Answer, Caller

MOST_TEXTS, AT_ONCE = 1000, 8
_Texts = Annotated[list[str], msgspec.Meta(max_length=MOST_TEXTS)]


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    text: str | _Texts | None = None
    texts: _Texts | None = None
    context: list[Annotated[str, msgspec.Meta(max_length=MAX_PARSE_LENGTH)]] = []


async def model_parse(state: State, request: Request) -> Response:
    body = decode_body(await read_body(request, state.settings.max_body), dict[str, Any])
    text, token = body.get("text"), body.pop("token", None)  # Rasa's own client puts its token in the body
    if not isinstance(text, str):
        raise HttpError(400, "the body needs `text`, a string")
    if state.loops and (canary := state.loops.answer_to(text)):
        return json_response(canary)
    token = token if isinstance(token, str) else None
    caller = _caller(state, request, token, is_guarded=not state.is_rasa)
    if not state.is_rasa and (pressed := payload_reply(text)):
        return json_response(pressed)
    context = await state.preprocessor.context_for(body.get("message_id"), text)
    if not state.client:
        result = state.preprocessor.pipeline.parse(text, context)
        state.metrics.count(result)
        return json_response(rasa_reply(result, None, [], join_intents=state.settings.join_intents))
    prepared = await state.preprocessor.prepare(text, context)
    is_as_sent = state.is_rasa and (not prepared.texts or (state.settings.shadow and prepared.texts == [text.strip()]))
    caller = caller._replace(extra_body=body) if state.is_rasa else caller
    answers = await _ask(state, [text] if is_as_sent else prepared.texts, caller)
    if is_as_sent:
        return with_headers(json_response(answers[0].reply), answers[0].headers)
    replies = [answer.reply for answer in answers] if state.is_rasa else []
    reply = rasa_reply(_finish(prepared, answers), prepared, replies, join_intents=state.settings.join_intents)
    return with_headers(json_response(reply), answers[0].headers if state.is_rasa else ())


async def own_parse(state: State, request: Request) -> Response:
    caller = _caller(state, request, None, is_guarded=True)
    batch = decode_body(await read_body(request, state.settings.max_body), _Batch)
    given = batch.texts if batch.text is None else batch.text
    if given is None or (batch.text is not None and batch.texts is not None):
        raise HttpError(400, "the body needs either `text` or `texts`")
    if isinstance(given, str) and len(given) > MAX_PARSE_LENGTH:
        raise HttpError(422, f"the message has {len(given):,} characters, where the limit is {MAX_PARSE_LENGTH:,}")
    texts, pipeline = [given] if isinstance(given, str) else given, state.preprocessor.pipeline
    if state.client:
        results: list[Result] = []
        for at in range(0, len(texts), AT_ONCE):
            waiting = pipeline.prepare_all(texts[at : at + AT_ONCE], batch.context)
            answers = await asyncio.gather(*(_ask(state, prepared.texts, caller) for prepared in waiting))
            results += map(_finish, waiting, answers)
    else:
        lazy = pipeline.pipe(texts, context=batch.context)
        results = await asyncio.to_thread(list, lazy) if len(texts) > AT_ONCE else list(lazy)
    for result in results:
        state.metrics.count(result)
    return json_response(results[0].to_dict() if isinstance(given, str) else [result.to_dict() for result in results])


def _caller(state: State, request: Request, body_token: str | None, *, is_guarded: bool) -> Caller:
    """Only someone who holds our token is lent the upstream's. Anyone else brings their own."""
    headers = relayed_headers(request, state.id, OF_BODY)
    if is_guarded and state.authenticates(request, body_token):
        return Caller(state.client.settings.token if state.client else None, headers[-1:])
    if state.is_rasa:
        return Caller(request.query_params.get("token") or body_token, headers, request.query_params.multi_items())
    return Caller(state.presented_token(request, body_token), headers[-1:])


async def _ask(state: State, texts: Sequence[str], caller: Caller) -> Sequence[Answer]:
    assert state.client
    if state.loops:
        await state.loops.ensure(caller)
    try:
        if len(texts) == 1:
            return [await state.client.ask(texts[0], caller)]
        return await asyncio.gather(*(state.client.ask(text, caller) for text in texts))
    except UpstreamError as error:
        if state.loops and error.status >= 500:
            state.loops.rearm()
        raise


def _finish(prepared: Prepared, answers: Sequence[Answer]) -> Result:
    return prepared.finish(answer.understanding for answer in answers)

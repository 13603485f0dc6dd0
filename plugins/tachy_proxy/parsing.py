"""The routes that understand a message and change nothing: /model/parse and /v1/parse."""

import asyncio
from functools import partial
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy import MAX_PARSE_LENGTH, Prepared, Result, Session
from tachy_models.words import is_payload
from tachy_proxy.asking import UpstreamNlu
from tachy_proxy.http import OF_BODY, HttpError, decode_body, json_response, read_body, relayed_headers, with_headers
from tachy_proxy.rasa_reply import payload_reply, rasa_reply
from tachy_proxy.state import State
from tachy_upstream.client import Caller, Pairs

MOST_TEXTS = 1000
AT_ONCE = 8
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
    if state.is_rasa:
        caller = caller._replace(extra_body=body)
    # Rasa puts the sender in `message_id`. This route stays clear of the store unless it is asked to use context.
    sender = body.get("message_id") if state.settings.context_turns else None
    async with state.senders.session(sender) as session:
        if state.client:
            return await _upstream_parse(state, text, session, state.nlu_for(caller))
        preprocessor = state.preprocessor
        parse = partial(preprocessor.pipeline.parse, text, session=None if is_payload(text) else session)
        result = await preprocessor.runner.run(parse)
        state.metrics.count(result)
        return json_response(rasa_reply(result, None, [], join_intents=state.settings.join_intents))


async def _upstream_parse(state: State, text: str, session: Session | None, nlu: UpstreamNlu) -> Response:
    prepared = await state.preprocessor.process(text, session, nlu, wants_intents=True)
    is_shadowed = state.settings.shadow and prepared.texts == [text.strip()]
    if state.is_rasa and (is_shadowed or not prepared.texts):
        await nlu.understand([text])
        return with_headers(json_response(nlu.answers[text].reply), nlu.answers[text].headers)
    result = prepared.preview() if prepared.is_finished else await _understood(state, prepared, nlu)
    replies: list[dict[str, Any]] = []
    headers: Pairs = ()
    if state.is_rasa:
        # Rasa has not seen a query to which a review gave its own answer.
        replies = [nlu.answers[query].reply if query in nlu.answers else {} for query in prepared.texts]
        headers = next(iter(nlu.answers.values())).headers
    reply = rasa_reply(result, prepared, replies, join_intents=state.settings.join_intents)
    return with_headers(json_response(reply), headers)


async def _understood(state: State, prepared: Prepared, nlu: UpstreamNlu) -> Result:
    return await state.preprocessor.runner.finish(prepared, nlu, await nlu.understand(prepared.texts))


async def own_parse(state: State, request: Request) -> Response:
    caller = _caller(state, request, None, is_guarded=True)
    batch = decode_body(await read_body(request, state.settings.max_body), _Batch)
    given = batch.texts if batch.text is None else batch.text
    if given is None or (batch.text is not None and batch.texts is not None):
        raise HttpError(400, "the body needs either `text` or `texts`")
    if isinstance(given, str) and len(given) > MAX_PARSE_LENGTH:
        raise HttpError(422, f"the message has {len(given):,} characters, where the limit is {MAX_PARSE_LENGTH:,}")
    texts = [given] if isinstance(given, str) else given
    pipeline = state.preprocessor.pipeline
    run = state.preprocessor.runner.run
    results: list[Result] = []
    if state.client:
        for at in range(0, len(texts), AT_ONCE):
            waiting = await run(partial(pipeline.prepare_all, texts[at : at + AT_ONCE], batch.context))
            results += await asyncio.gather(*(_understood(state, one, state.nlu_for(caller)) for one in waiting))
    else:
        results = await run(lambda: list(pipeline.pipe(texts, context=batch.context)), in_thread=len(texts) > AT_ONCE)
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

"""The routes that understand a message and change nothing: /model/parse and /v1/parse."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy import MAX_PARSE_LENGTH, Prepared, Result, Session, Stage
from tachy_dialogue.turns.agenda import needs_a_yes
from tachy_models.words import is_payload
from tachy_proxy import emulation
from tachy_proxy.access import is_refusal, presented_token, shows_token
from tachy_proxy.asking import RemoteNlu
from tachy_proxy.http import (
    OF_BODY,
    HttpError,
    decode_body,
    json_response,
    own_mark,
    read_body,
    relayed_headers,
    with_headers,
)
from tachy_proxy.rasa_reply import Json, payload_reply, rasa_reply
from tachy_proxy.state import State
from tachy_upstream import UpstreamError
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import Pairs

MOST_TEXTS = 1000
MOST_CONTEXT = 1000  # turns; only the latest are read
_AT_ONCE = 8  # texts of one request at the upstream
_LONGEST_ON_LOOP = 2000  # characters; more work than this goes to a thread
_Texts = Annotated[list[str], msgspec.Meta(max_length=MOST_TEXTS)]
_Turn = Annotated[str, msgspec.Meta(max_length=MAX_PARSE_LENGTH)]


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    text: str | _Texts | None = None
    texts: _Texts | None = None
    context: Annotated[list[_Turn], msgspec.Meta(max_length=MOST_CONTEXT)] = []
    until: Stage = "understand"


async def model_parse(state: State, request: Request) -> Response:
    body = decode_body(await read_body(request, state.settings.max_body), Json)
    text = body.get("text")
    token = body.pop("token", None)  # Rasa's own client puts its token in the body
    if not isinstance(text, str):
        raise HttpError(400, "the body needs `text`, a string")
    loops = state.upstream.loops if state.upstream else None
    canary = loops.answer_to(text) if loops else None
    if canary:
        return json_response(canary)
    caller = _caller(state, request, token if isinstance(token, str) else None, is_guarded=not state.is_rasa)
    emulate = emulation.emulator(request.query_params.get(emulation.PARAMETER))
    pressed = None if state.is_rasa else payload_reply(text)
    if pressed:
        return json_response(emulate(pressed))
    if state.is_rasa:
        caller = caller._replace(extra_body=body)
    # Rasa puts the sender in `message_id`. This route stays clear of the store unless it is asked to use context.
    sender = body.get("message_id") if state.settings.context_turns else None
    async with admitted(state, caller):
        opened = await state.senders.open_session(None if state.shadow else sender)
        if has_remote_nlu(state):
            reply, headers = await _upstream_reply(state, text, opened.session, state.nlu_for(caller))
        else:
            reply = await _own_reply(state, text, opened.session)
            headers = ()
    await opened.save()
    if state.shadow:
        nlu = state.nlu_for(caller) if has_remote_nlu(state) else None
        name = body.get("message_id")
        state.start(state.shadow.observe(text, None if name is None else str(name), nlu))
    return with_headers(json_response(emulate(reply)), headers)


async def _own_reply(state: State, text: str, session: Session | None) -> Json:
    preprocessor = state.preprocessor
    parse = partial(preprocessor.pipeline.parse, text, session=None if is_payload(text) else session)
    result = await preprocessor.runner.run(parse)
    if any(map(needs_a_yes, result.queries)):  # which cannot be asked for on this route
        whole = await preprocessor.untouched(text, None, "confirmation")
        result = await preprocessor.runner.finish(whole, None, None)
    _count(state, result)
    return rasa_reply(result, None, [], join_intents=state.settings.join_intents)


async def _upstream_reply(state: State, text: str, session: Session | None, nlu: RemoteNlu) -> tuple[Json, Pairs]:
    if state.shadow:
        prepared = await state.preprocessor.untouched(text, session, "shadow")
    else:
        prepared = await state.preprocessor.process(text, session, nlu, wants_intents=True)
    if any(map(needs_a_yes, prepared.preview().queries)):  # which cannot be asked for on this route
        prepared.discard()
        prepared = await state.preprocessor.untouched(text, session, "confirmation")
    if state.is_rasa and not prepared.texts:
        await nlu.understand([text])
        return nlu.answers[text].reply, nlu.answers[text].headers
    if prepared.is_finished:
        result = prepared.preview()
        state.metrics.count(result)
    else:
        result = await understood(state, prepared, nlu)
    replies: list[Json] = []
    headers: Pairs = ()
    if state.is_rasa:
        # Rasa has not seen a query to which a review gave its own answer.
        replies = [nlu.answers[query].reply if query in nlu.answers else {} for query in prepared.texts]
        headers = next(iter(nlu.answers.values())).headers
    return rasa_reply(result, prepared, replies, join_intents=state.settings.join_intents), headers


async def understood(state: State, prepared: Prepared, nlu: RemoteNlu) -> Result:
    return await state.preprocessor.runner.finish(prepared, nlu, await nlu.understand(prepared.texts))


async def own_parse(state: State, request: Request) -> Response:
    caller = _caller(state, request, None, is_guarded=True)
    batch = decode_body(await read_body(request, state.settings.max_body), _Batch)
    given = batch.texts if batch.text is None else batch.text
    if given is None or (batch.text is not None and batch.texts is not None):
        raise HttpError(400, "the body needs either `text` or `texts`")
    if isinstance(given, str) and len(given) > MAX_PARSE_LENGTH:
        raise HttpError(422, f"the message has {len(given):,} characters, where the limit is {MAX_PARSE_LENGTH:,}")
    results = await _results(state, [given] if isinstance(given, str) else given, batch, caller)
    for result in results:
        _count(state, result)
    answers: list[dict[str, Any]] = [result.to_dict() for result in results]
    return json_response(answers[0] if isinstance(given, str) else answers)


async def _results(state: State, texts: list[str], batch: _Batch, caller: Caller) -> list[Result]:
    pipeline = state.preprocessor.pipeline
    is_long = len(texts) > _AT_ONCE or sum(map(len, texts + batch.context)) > _LONGEST_ON_LOOP
    run = partial(state.preprocessor.runner.run, in_thread=is_long)
    if batch.until != "understand" or not has_remote_nlu(state):
        return await run(lambda: list(pipeline.pipe(texts, batch.until, context=batch.context)))
    results: list[Result] = []
    async with admitted(state, caller):
        waiting = await run(partial(pipeline.prepare_all, texts, batch.context))
        for start in range(0, len(waiting), _AT_ONCE):
            group = waiting[start : start + _AT_ONCE]
            results += await asyncio.gather(*(understood(state, one, state.nlu_for(caller)) for one in group))
    return results


def _count(state: State, result: Result) -> None:
    state.metrics.count(result)
    state.metrics.count_failures(result.errors)


def has_remote_nlu(state: State) -> bool:
    return state.upstream is not None and state.upstream.client.nlu is not None


@asynccontextmanager
async def admitted(state: State, caller: Caller) -> AsyncIterator[None]:
    """Where a question is free, the upstream judges a caller's credentials before we do any work for them."""
    upstream = state.upstream
    if upstream is None or upstream.client.nlu is None or upstream.client.nlu.has_side_effects:
        yield
        return
    refusal = await upstream.parse_gate.refusal(caller)
    if refusal:
        raise refusal
    try:
        yield
    except UpstreamError as error:
        if is_refusal(error):
            upstream.parse_gate.note(caller, is_accepted=False)
        raise


def _caller(state: State, request: Request, body_token: str | None, *, is_guarded: bool) -> Caller:
    """Only someone who holds our token is lent the upstream's. Anyone else brings their own."""
    marked = Caller(headers=[own_mark(request, state.id)])
    if is_guarded and shows_token(request, state.settings.token, body_token):
        return state.upstream.client.credentials.own(marked) if state.upstream else marked
    if not state.is_rasa:
        return marked._replace(token=presented_token(request, body_token))
    # We need Rasa's reply in its own shape, and emulate afterwards.
    query = [(name, value) for name, value in request.query_params.multi_items() if name != emulation.PARAMETER]
    return Caller(request.query_params.get("token") or body_token, relayed_headers(request, state.id, OF_BODY), query)

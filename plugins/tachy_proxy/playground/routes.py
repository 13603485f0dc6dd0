"""Read a message as it is typed, and send one as a customer would."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from tachy import MAX_CONTEXT_TURNS, MAX_PARSE_LENGTH, Result, Session, Stage
from tachy_models.words import is_payload
from tachy_proxy.http import HttpError, decode_body, json_response, read_body
from tachy_proxy.parsing import admitted, has_remote_nlu, understood
from tachy_proxy.playground.visitors import in_plain_words, sentence_for, visitor
from tachy_proxy.state import State
from tachy_proxy.turns.bot import Bot, Said, Turn
from tachy_proxy.turns.delivery import Incoming, Outcome
from tachy_proxy.webhook import bot_for, is_accepted_caller
from tachy_upstream.credentials import Caller


class _Typed(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    conversation: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    context: list[str] = []

    @property
    def sender(self) -> str:
        """No customer has such a name, so the page cannot show or disturb a real conversation."""
        return f"playground-{self.conversation}"


async def preview(state: State, request: Request, *, has_bot: bool) -> Response:
    """It reads the conversation's session, and leaves no mark on it."""
    with in_plain_words(state, request):
        caller = visitor(state, request, has_bot=has_bot)
        typed = await _typed(state, request)
        opened = await state.senders.open_session(typed.sender)
        return json_response(await _reading(state, caller, typed, opened.session))


async def send(state: State, request: Request, *, has_bot: bool) -> Response:
    """With no bot, the message only joins the session."""
    with in_plain_words(state, request):
        caller = visitor(state, request, has_bot=has_bot)
        typed = await _typed(state, request)
        opened = await state.senders.open_session(typed.sender)
        answer = await _reading(state, caller, typed, opened.session)
        if has_bot:
            answer |= await _bots_answer(state, request, caller, typed)
        else:
            await opened.save()
            answer |= {"sent": None, "replies": []}
        return json_response(answer | await _memory(state, caller, typed.sender))


async def _typed(state: State, request: Request) -> _Typed:
    typed = decode_body(await read_body(request, state.settings.max_body), _Typed)
    typed.context = typed.context[-MAX_CONTEXT_TURNS:]
    longest = max(map(len, [typed.text, *typed.context]))
    if longest > MAX_PARSE_LENGTH:
        raise HttpError(422, f"a message has {longest:,} characters, where the limit is {MAX_PARSE_LENGTH:,}")
    return typed


async def _reading(state: State, caller: Caller, typed: _Typed, session: Session | None) -> dict[str, Any]:
    """The result, and the earlier turns in which its copies' offsets count. A button's payload has no result."""
    turns = list(session.turns) if session else []
    is_pressed = is_payload(typed.text)
    result = await _parse(state, caller, "" if is_pressed else typed.text, typed.context, session)
    if typed.context:
        clean = state.preprocessor.pipeline.clean
        turns = await state.preprocessor.runner.run(lambda: [clean(text) for text in typed.context])
    return {"result": None if is_pressed else result.to_dict(), "turns": turns}


async def _parse(state: State, caller: Caller, text: str, context: list[str], session: Session | None) -> Result:
    pipeline = state.preprocessor.pipeline
    run = state.preprocessor.runner.run
    if has_remote_nlu(state):
        async with admitted(state, caller):
            prepared = await run(partial(pipeline.prepare, text, context, session=session))
            return await understood(state, prepared, state.nlu_for(caller))
    has_no_nlu = state.upstream is not None and state.nlu_behind(caller) is None
    until: Stage = "rewrite" if has_no_nlu else "understand"
    return await run(partial(pipeline.parse, text, context, session=session, until=until))


async def _bots_answer(state: State, request: Request, caller: Caller, typed: _Typed) -> dict[str, Any]:
    customer = caller._replace(token=None) if state.is_rasa else caller  # Rasa's customers have no token
    bot = bot_for(state, customer, {"sender": typed.sender})
    sent = _record_turns(bot)
    incoming = Incoming(typed.text, is_accepted=await is_accepted_caller(state, customer))
    outcomes: list[Outcome] = []

    async def deliver() -> None:
        outcomes.append(await state.deliveries.deliver(incoming, bot, lambda _: None))

    await state.start(deliver())
    (outcome,) = outcomes
    error = sentence_for(outcome.error, state, request) if outcome.error else None
    return {"sent": sent, "replies": outcome.said, "error": error}


def _record_turns(bot: Bot) -> list[str]:
    """A list that gets the text of each turn. They may differ from the result's queries, as while a form is open."""
    sent: list[str] = []
    send_turn = bot.send

    def record_and_send(turn: Turn) -> AsyncIterator[Said]:
        sent.append(turn.text)
        return send_turn(turn)

    bot.send = record_and_send  # type: ignore[method-assign]
    return sent


async def _memory(state: State, caller: Caller, sender: str) -> dict[str, Any]:
    """What the session holds now. A blank message's result shows its state."""
    opened = await state.senders.open_session(sender)
    result = await _parse(state, caller, "", [], opened.session)
    return {"state": result.top_level.get("state"), "held": []}

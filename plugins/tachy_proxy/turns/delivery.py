"""What surrounds an exchange: a sender's messages go one at a time, in order, once each, and with their session."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from tachy import Session, TachyError
from tachy_proxy.http import HttpError, encode, status_of
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.settings import ServeSettings
from tachy_proxy.store.senders import Senders, has_name
from tachy_proxy.turns.bot import Bot, Said
from tachy_proxy.turns.bursts import Bursts
from tachy_proxy.turns.confirming import ConfirmingExchange
from tachy_proxy.turns.exchange import Exchange
from tachy_proxy.turns.held import Offers
from tachy_upstream.errors import CutOffError

_RECORD = "delivery"
_LONGEST_RECORD = 1 << 16  # bytes; a repeat of a message with longer replies gets none


class Incoming(NamedTuple):
    text: str
    id: str | None = None  # the same on a repeated delivery
    is_accepted: bool = True  # false while the upstream may yet refuse this caller


@dataclass
class Outcome:
    said: list[Said] = field(default_factory=list)
    error: TachyError | None = None
    unsent: list[str] = field(default_factory=list)
    may_have_run: bool = False
    is_repeat: bool = False
    sent: list[str] = field(default_factory=list)  # the turns that the bot has answered
    session: Session | None = None  # as the message left it


class _Record(msgspec.Struct):
    """An outcome, as it is kept for a repeated delivery."""

    said: list[Said] = []
    unsent: list[str] = []
    error: str | None = None
    status: int = 502


class Deliveries:
    def __init__(self, settings: ServeSettings, preprocessor: Preprocessor, senders: Senders) -> None:
        self._settings = settings
        self._preprocessor = preprocessor
        self._senders = senders
        self.offers = Offers(settings, senders, preprocessor.metrics, preprocessor.voice)
        self._bursts = Bursts(senders)
        self._burst_seconds = preprocessor.planner.settings.burst_seconds if preprocessor.planner else 0

    async def deliver(self, incoming: Incoming, bot: Bot, say: Callable[[Said], None]) -> Outcome:
        """A repeat says nothing, and has the first delivery's outcome."""
        if self._settings.shadow or not incoming.is_accepted:
            return await self._exchange(incoming, bot, say, None, "shadow" if incoming.is_accepted else "not_accepted")
        try:
            if self._burst_seconds and has_name(bot.sender):
                return await self._in_burst(incoming, bot, say)
            async with self._senders.line(bot.sender) as has_store:
                if not has_store:
                    return await self._exchange(incoming, bot, say, None, "no_redis")
                return await self._once(incoming, bot, say)
        except TachyError as error:
            return Outcome(error=error)

    async def _in_burst(self, incoming: Incoming, bot: Bot, say: Callable[[Said], None]) -> Outcome:
        """The line is let go while we wait, so that the next piece can join. An earlier piece gets no replies."""
        async with self._senders.line(bot.sender) as has_store:
            if not has_store:
                return await self._exchange(incoming, bot, say, None, "no_redis")
            repeat = await self._claim(incoming, bot)
            if repeat:
                return repeat
            ticket = await self._bursts.add(bot.sender, incoming.text)
            if ticket is None:
                return await self._after_burst(incoming, bot, say)
        await asyncio.sleep(self._burst_seconds)
        async with self._senders.line(bot.sender) as has_store:
            if not has_store:
                return await self._exchange(incoming, bot, say, None, "no_redis")
            text = await self._bursts.take(bot.sender, ticket)
            if text is None:
                return Outcome()
            outcome = await self._in_session(incoming._replace(text=text), bot, say)
            if outcome.error and not outcome.may_have_run:
                await self._bursts.put_back(bot.sender, text, incoming.text)
            return await self._record(incoming, bot, outcome)

    async def _after_burst(self, incoming: Incoming, bot: Bot, say: Callable[[Said], None]) -> Outcome:
        """A message that goes alone still comes after the pieces that were waiting."""
        text = await self._bursts.take(bot.sender)
        earlier = Outcome() if text is None else await self._in_session(Incoming(text), bot, say)
        outcome = earlier if earlier.error else await self._in_session(incoming, bot, say)
        if earlier.error:
            outcome.unsent.append(incoming.text)
        else:
            outcome.said[:0] = earlier.said
            outcome.sent[:0] = earlier.sent
        return await self._record(incoming, bot, outcome)

    async def _once(self, incoming: Incoming, bot: Bot, say: Callable[[Said], None]) -> Outcome:
        repeat = await self._claim(incoming, bot)
        return repeat or await self._record(incoming, bot, await self._in_session(incoming, bot, say))

    async def _claim(self, incoming: Incoming, bot: Bot) -> Outcome | None:
        """The earlier outcome of a repeated delivery. A first one is noted at once, in case this process dies."""
        if incoming.id is None:
            return None
        stored = await self._senders.recall(_RECORD, _name(incoming, bot))
        if stored:
            self._preprocessor.metrics.repeats.inc()
            return _repeated(stored)
        await self._senders.remember(_RECORD, _name(incoming, bot), encode(_Record()), self._settings.repeat_seconds)
        return None

    async def _record(self, incoming: Incoming, bot: Bot, outcome: Outcome) -> Outcome:
        if incoming.id is None:
            return outcome
        name = _name(incoming, bot)
        if outcome.may_have_run or not outcome.error:
            await self._senders.remember(_RECORD, name, _recorded(outcome), self._settings.repeat_seconds)
        else:
            await self._senders.forget(_RECORD, name)
        return outcome

    async def _in_session(self, incoming: Incoming, bot: Bot, say: Callable[[Said], None]) -> Outcome:
        """A message that never reached the bot leaves no mark."""
        opened = await self._senders.open_session(bot.sender)
        outcome = await self._exchange(incoming, bot, say, opened.session, None)
        if outcome.may_have_run or not outcome.error:
            await opened.save()
        return outcome

    async def _exchange(
        self, incoming: Incoming, bot: Bot, say: Callable[[Said], None], session: Session | None, reason: str | None
    ) -> Outcome:
        outcome = Outcome(session=session)

        def note_and_say(said: Said) -> None:
            outcome.said.append(said)
            say(said)

        parts = (bot, self._preprocessor, self.offers, session, note_and_say)
        planner = self._preprocessor.planner
        exchange = ConfirmingExchange(*parts, planner) if planner and not reason else Exchange(*parts)
        try:
            await exchange.run(incoming.text, leave_alone=reason)
        except TachyError as error:
            outcome.error = error
            outcome.unsent = exchange.unsent
        outcome.sent = exchange.sent
        outcome.may_have_run = exchange.has_taken_a_turn or isinstance(outcome.error, CutOffError)
        return outcome


def _name(incoming: Incoming, bot: Bot) -> str:
    """The text is in it, so that a caller who reuses an id loses no message."""
    return encode([bot.sender, incoming.id, incoming.text]).decode()


def _recorded(outcome: Outcome) -> bytes:
    record = _Record(outcome.said, outcome.unsent)
    if outcome.error:
        record.error = str(outcome.error)
        record.status = max(status_of(outcome.error), 502)
    content = encode(record)
    return content if len(content) <= _LONGEST_RECORD else encode(_Record())


def _repeated(stored: bytes) -> Outcome:
    record = msgspec.json.decode(stored, type=_Record)
    error = HttpError(record.status, record.error) if record.error else None
    return Outcome(record.said, error, record.unsent, may_have_run=True, is_repeat=True)

"""An exchange under `[turns]`: requests wait on a stack until the bot is free."""

import time
from collections.abc import Callable

import msgspec

from tachy import ParsedQuery, Prepared, Session
from tachy_dialogue import bot_asked
from tachy_dialogue.said import open_question
from tachy_dialogue.turns.agenda import CHOICE, FORM, PLAN, Held, Plan, keep, plan_of, recall
from tachy_dialogue.turns.answers import answer_and_question, has_left
from tachy_dialogue.turns.choices import are_suggestions
from tachy_dialogue.turns.planner import Planner
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.turns.bot import Bot, Said, Status, Turn
from tachy_proxy.turns.exchange import Exchange, Request, requests_in
from tachy_proxy.turns.held import Offers, offers_choice


class StackingExchange(Exchange):
    """Without a session nothing can wait, so what would is offered as a button."""

    def __init__(
        self,
        bot: Bot,
        preprocessor: Preprocessor,
        offers: Offers,
        session: Session | None,
        say: Callable[[Said], None],
        planner: Planner,
    ) -> None:
        super().__init__(bot, preprocessor, offers, session, say)
        self._planner = planner
        self._agenda = recall(session)
        self._is_late = False  # the customer has been silent for long
        self._resumed: list[Held] = []  # the customer has been told of these already

    async def run(self, text: str, leave_alone: str | None) -> None:
        agenda = self._agenda
        self._is_late = time.time() - agenda.last_heard > self._planner.settings.hold_seconds
        agenda.last_heard = time.time()
        if self._is_late:
            agenda.doubt()
        try:
            await super().run(text, leave_alone)
        finally:
            keep(self._session, agenda)

    async def _plan(self, text: str, leave_alone: str | None) -> Prepared:
        agenda = self._agenda
        if agenda.held and agenda.waits_for == FORM and await self._status() is Status.FREE:
            agenda.doubt()  # the form has ended without us
        parts = answer_and_question(text)
        if parts and await self._status() is Status.WAITING:
            asked = await self._read_aside(parts.question)
            prepared = await super()._plan(parts.answer if asked else text, leave_alone)
            self._pending += asked
            return prepared
        return await super()._plan(text, leave_alone)

    async def _read_aside(self, question: str) -> list[Request]:
        """The requests in a question that came with a form's answer. None at all if the bot does not know them."""
        nlu = self._bot.nlu
        may_ask = nlu is not None and not nlu.has_side_effects
        self._note_asked("")
        prepared = await self._preprocessor.process(question, self._session, nlu, wants_intents=may_ask)
        queries = prepared.preview().queries
        is_known = prepared.is_finished and (not may_ask or all(query.intent for query in queries))
        if not is_known:
            prepared.discard()
        self._note_asked(self._bot.form.asked_slot)
        for query in queries:
            needs_yes = self._planner.needs_yes(query.intent.name if query.intent else None, query.text)
            query.data[PLAN] = msgspec.to_builtins(Plan(changes=needs_yes, needs_yes=needs_yes))
        return requests_in(question, prepared) if is_known else []

    def _note_asked(self, slot: str) -> None:
        """Tell the state which slot the next message answers, if any."""
        if self._session and "dialogue" in self._preprocessor.pipeline.names("review"):
            bot_asked(self._session, slot=slot)

    def _forget(self, prepared: Prepared, status: Status) -> None:
        """What a form is told belongs in the state, though the form gets it as typed."""
        if status is not Status.WAITING:
            prepared.discard()

    async def _take_turns(self, original: str) -> None:
        number = 0
        if not self._pending:
            await self._resume()
        while self._pending:
            if await self._stops_at(self._pending[0]):
                return
            request = self._pending.pop(0)
            number += 1
            replies = await self._send(request, Turn(request.sent, original, number, self.unsent))
            await self._after_turn(request, replies, is_first=number == 1)
            if not self._pending and not self._agenda.waits_for:
                await self._resume()

    async def _stops_at(self, request: Request) -> bool:
        """Whether something else was done with the pending requests."""
        return False

    async def _after_turn(self, request: Request, replies: list[Said], *, is_first: bool) -> None:
        """Note what the bot now waits for, and hold what is pending if it waits."""
        agenda = self._agenda
        has_more = bool(self._pending or agenda.held)
        is_worth_asking = has_more or (self._session is not None and open_question(replies))
        status = await self._status() if is_worth_asking else Status.FREE
        if is_first and agenda.waits_for and has_left(request.shown, agenda, self._bot.form, self._planner.policy):
            agenda.doubt()
        agenda.waits_for = CHOICE if self._is_a_choice(request, replies) else ""
        agenda.asked_slot = ""
        if status is Status.WAITING:
            agenda.waits_for = FORM
            agenda.asked_slot = self._bot.form.asked_slot
        self._note_asked(agenda.asked_slot)
        if status in (Status.PAUSED, Status.UNKNOWN):
            self._pending += map(request_of, agenda.pop_all())
            await self._offer_pending()
        elif agenda.waits_for:
            await self._stack_pending()

    def _is_a_choice(self, request: Request, replies: list[Said]) -> bool:
        if any(map(offers_choice, replies)):
            return not are_suggestions(replies, self._planner.policy)
        # A plain question stops the rest of a message only if the stories wait there. It always stops the stack.
        is_heeded = plan_of(request.query).waits or not self._pending
        return is_heeded and bool(open_question(replies))

    async def _stack_pending(self) -> None:
        pending = [held_of(request) for request in self._pending]
        left_over = self._agenda.push(pending) if self._session else pending
        fresh = [held.shown for held in pending if held not in left_over and held not in self._resumed]
        if fresh:
            self._preprocessor.metrics.held.inc(len(fresh))
            self._tell(self._offers.sentence(self._bot, self._session, "holding", fresh))
        self._pending = list(map(request_of, left_over))
        await self._offer_pending()

    async def _offer_pending(self) -> None:
        if self._pending:
            await self._hold()

    async def _resume(self) -> None:
        """Send what was held, or offer it if the customer may have moved on."""
        is_stale = self._agenda.is_stale
        held = self._agenda.pop_all()
        if held and is_stale:
            await self._offer([request.shown for request in held], "offering")
        else:
            self._resumed += held
            self._pending = list(map(request_of, held))

    async def _offer(self, requests: list[str], act: str) -> None:
        text = self._offers.sentence(self._bot, self._session, act, requests)["text"]
        self._tell(*await self._offers.notices(self._bot, requests, text))


def request_of(held: Held) -> Request:
    """It was cut from an earlier message, so it has no range in this one."""
    query = ParsedQuery(held.shown, 0, 0, 1.0, None, [], [], [], {PLAN: msgspec.to_builtins(held.plan)})
    return Request(query, held.shown, held.sent)


def held_of(request: Request) -> Held:
    return Held(request.shown, request.sent, plan_of(request.query))

"""The whole exchange under `[turns]`: beyond the stack, some requests wait for the customer's yes."""

from tachy import Prepared
from tachy_dialogue.turns.agenda import Held, Plan, plan_of
from tachy_dialogue.turns.answers import verdict_on
from tachy_proxy.turns.bot import Status
from tachy_proxy.turns.exchange import Request
from tachy_proxy.turns.held import is_press, press_of, without_mark
from tachy_proxy.turns.stacking import StackingExchange, held_of, request_of


class ConfirmingExchange(StackingExchange):
    """A request that gets any answer but a yes is dropped."""

    def _verdict(self, text: str) -> bool | None:
        request = self._agenda.unconfirmed
        return verdict_on(request, without_mark(text)) if request else None

    async def _pressed(self, payload: str) -> str | None:
        return await super()._pressed(payload) if self._verdict(payload) is None else payload

    async def _plan(self, text: str, leave_alone: str | None) -> Prepared:
        request = self._agenda.unconfirmed
        verdict = self._verdict(text)
        self._agenda.unconfirmed = None
        if request and not verdict:
            self._agenda.doubt()  # what waited behind it may have depended on it
        if request is None or verdict is None:
            return await super()._plan(text, leave_alone)
        if verdict:
            await self._accept(request, was_pressed=is_press(text))
        else:
            self._tell(self._offers.sentence(self._bot, self._session, "declined", [request.shown]))
        return await self._preprocessor.untouched(text, self._session, "confirmation")

    async def _accept(self, request: Held, *, was_pressed: bool) -> None:
        """After a long silence a typed `ok` may be about anything, so the request is only offered."""
        if (was_pressed or not self._is_late) and await self._status() is Status.FREE:
            self._pending = [request_of(Held(request.shown, request.sent, Plan(request.plan.waits)))]
        else:
            self._agenda.held.insert(0, request)
            self._agenda.doubt()

    async def _stops_at(self, request: Request) -> bool:
        if not plan_of(request.query).needs_yes:
            return False
        held = held_of(self._pending.pop(0))
        if self._session is None or not held.fits():
            requests = [held.shown, *self.unsent]
            self._pending = []
            await self._offer(requests, "confirming")
        else:
            await self._stack_pending()
            self._ask_about(held)
        return True

    def _ask_about(self, request: Held) -> None:
        self._agenda.unconfirmed = request
        self._agenda.waits_for = ""
        buttons = []
        for answer in ("yes", "no"):
            title = self._offers.sentence(self._bot, self._session, answer)["text"]
            buttons.append({"title": title, "payload": press_of(request.key(answer))})
        self._tell(
            self._offers.sentence(self._bot, self._session, "confirming", [request.shown]) | {"buttons": buttons}
        )

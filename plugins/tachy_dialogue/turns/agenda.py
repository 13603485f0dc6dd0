"""What a customer has asked for and the bot has not been sent yet, under `turns` in their session."""

import hashlib
from typing import NamedTuple

import msgspec

from tachy import ParsedQuery, Session

KEY = "turns"
PLAN = "turn"  # the key of a Plan in a query's `data`
# What the bot waits for.
FORM = "form"
CHOICE = "choice"
MOST_HELD = 8
LONGEST_HELD = 600  # characters; with MOST_HELD, this keeps a session within its size


class Plan(msgspec.Struct):
    waits: bool = False  # the bot will open a form, or ask something
    changes: bool = True
    needs_yes: bool = False


class Held(msgspec.Struct):
    shown: str  # as the customer would read it
    sent: str  # as the bot gets it
    plan: Plan

    def fits(self) -> bool:
        return max(len(self.shown), len(self.sent)) <= LONGEST_HELD

    def key(self, answer: str) -> str:
        """Ties a `yes` or `no` button to this request, so that an old one confirms no other."""
        return hashlib.sha256(f"{answer} {self.sent}".encode(errors="replace")).hexdigest()[:16]


class Form(NamedTuple):
    """What a bot tells of its form."""

    asked_slot: str = ""
    filled: frozenset[str] = frozenset()
    last_intent: str = ""


class Agenda(msgspec.Struct, omit_defaults=True):
    held: list[Held] = []  # a stack, with the next to send first
    unconfirmed: Held | None = None  # the customer has just been asked about this one
    waits_for: str = ""
    asked_slot: str = ""
    last_heard: float = 0.0  # in seconds since the epoch
    is_stale: bool = False  # the customer may no longer want what is held

    def push(self, requests: list[Held]) -> list[Held]:
        """Gives those for which there is no room. A request that is made again is held only once."""
        room = MOST_HELD - len(self.held)
        fitting = [request for request in requests if request.fits()][: max(room, 0)]
        again = {request.sent for request in fitting}
        self.held = fitting + [request for request in self.held if request.sent not in again]
        return [request for request in requests if request not in fitting]

    def doubt(self) -> None:
        """What is held now will be offered, and not sent."""
        self.is_stale = bool(self.held)

    def pop_all(self) -> list[Held]:
        """In the order to send them."""
        held = self.held
        self.held = []
        self.is_stale = False
        return held


def plan_of(query: ParsedQuery | None) -> Plan:
    return msgspec.convert(query.data.get(PLAN, {}), Plan) if query else Plan()


def needs_a_yes(query: ParsedQuery) -> bool:
    return plan_of(query).needs_yes


def recall(session: Session | None) -> Agenda:
    return msgspec.convert(session.data.get(KEY, {}), Agenda) if session else Agenda()


def held_in(session: Session | None) -> list[str]:
    """The requests that wait, with the next to be sent first."""
    agenda = recall(session)
    waiting = [agenda.unconfirmed, *agenda.held] if agenda.unconfirmed else agenda.held
    return [request.shown for request in waiting]


def keep(session: Session | None, agenda: Agenda) -> None:
    if session is None:
        return
    if agenda.held or agenda.unconfirmed or agenda.waits_for:
        session.data[KEY] = msgspec.to_builtins(agenda)
    else:
        session.data.pop(KEY, None)

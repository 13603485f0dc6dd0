"""What a customer has asked for and the bot has not been sent yet, under `turns` in their session."""

import hashlib

import msgspec

from tachy import Session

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

    @property
    def key(self) -> str:
        """Ties a yes button to this request, so that an old one confirms no other."""
        return hashlib.sha256(self.sent.encode(errors="replace")).hexdigest()[:12]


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
        fitting = [request for request in requests if len(request.sent) + len(request.shown) <= 2 * LONGEST_HELD][:room]
        again = {request.sent for request in fitting}
        self.held = fitting + [request for request in self.held if request.sent not in again]
        return [request for request in requests if request not in fitting]

    def pop_all(self) -> list[Held]:
        """In the order to send them."""
        held = self.held
        self.held = []
        self.is_stale = False
        return held


def recall(session: Session | None) -> Agenda:
    return msgspec.convert(session.data.get(KEY, {}), Agenda) if session else Agenda()


def keep(session: Session | None, agenda: Agenda) -> None:
    if session is None:
        return
    if agenda.held or agenda.unconfirmed or agenda.waits_for:
        session.data[KEY] = msgspec.to_builtins(agenda)
    else:
        session.data.pop(KEY, None)

"""What is kept of a conversation, under `dialogue` in its session."""

from typing import Any

import msgspec

from tachy import Session

KEY = "dialogue"
DONT_CARE = "dontcare"
MOST_SLOTS = 40
MOST_REQUESTS = 4
LONGEST_VALUE = 200  # characters; with the limits above, these keep a session within its size
LONGEST_REQUEST = 300


class Value(msgspec.Struct, omit_defaults=True):
    """A slot's value. `text` is how the customer said it, between a `lead` such as `màu` and a `unit` such as `cái`."""

    value: Any
    text: str = ""
    lead: str = ""
    unit: str = ""
    turn: int = 0  # when it was last said or used
    intent: str = ""  # of the request that it was said for
    is_spent: bool = False  # it was said for a command, and so is not for the next one

    def phrase(self) -> str:
        return " ".join(filter(None, [self.lead, self.text, self.unit]))


class Request(msgspec.Struct, omit_defaults=True):
    """An earlier request, which a follow-up may repeat with other values."""

    intent: str
    text: str
    places: dict[str, tuple[int, int]] = {}  # where each slot's value stands in `text`
    slots: list[str] = []  # those, and the slots that it got on other turns; the latest last
    requested: list[str] = []
    only_looks_up: bool = False
    confidence: float = 1.0


class Memory(msgspec.Struct, omit_defaults=True):
    turn: int = 0
    slots: dict[str, Value] = {}
    requests: list[Request] = []  # the latest last
    question: str = ""  # what the bot has just asked
    asked_slot: str = ""  # and for which slot, where the bot tells

    def values(self) -> dict[str, Any]:
        return {slot: held.value for slot, held in self.slots.items()}

    def tell(self, slot: str, value: Value) -> None:
        self.slots.pop(slot, None)
        if len(value.phrase()) <= LONGEST_VALUE and len(str(value.value)) <= LONGEST_VALUE:
            self.slots[slot] = value
        if len(self.slots) > MOST_SLOTS:
            del self.slots[next(iter(self.slots))]

    def note(self, request: Request) -> None:
        """It takes the place of an earlier request with its intent. Those without slots are forgotten first."""
        if len(request.text) > LONGEST_REQUEST:
            request = msgspec.structs.replace(request, text="", places={})
        others = [earlier for earlier in self.requests if earlier.slots and earlier.intent != request.intent]
        self.requests = [*others, request][-MOST_REQUESTS:]


def recall(session: Session | None) -> Memory:
    return msgspec.convert(session.data.get(KEY, {}), Memory) if session else Memory()


def keep(session: Session | None, memory: Memory) -> None:
    if session:
        session.data[KEY] = msgspec.to_builtins(memory)

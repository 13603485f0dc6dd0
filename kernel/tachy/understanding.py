"""Check an NLU's answer, and make it plain whatever types a model's library gave it."""

from tachy.aligned import checked_confidence, checked_span
from tachy.errors import WrongTypeError
from tachy.values import Intent, Slot, Understanding


def checked_understanding(answer: Understanding, length: int) -> Understanding:
    """`length` is that of the text that the slots lie in."""
    if not isinstance(answer, Understanding):
        raise WrongTypeError(f"expected an Understanding, got {type(answer).__name__}")
    intent = _plain(answer.intent) if answer.intent else None
    slots = []
    for slot in answer.slots:
        start, end = checked_span(slot.start, slot.end, length)
        slots.append(Slot(slot.entity, start, end, slot.value, slot.role, slot.group))
    return Understanding(intent, slots, [_plain(rival) for rival in answer.ranking])


def _plain(intent: Intent) -> Intent:
    name = intent.name
    confidence = intent.confidence
    has_plain_types = type(intent) is Intent and type(name) is str and type(confidence) is float
    if has_plain_types and 0 <= confidence <= 1:
        return intent
    return Intent(str(name), checked_confidence(confidence))

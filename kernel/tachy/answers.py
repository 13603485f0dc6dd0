"""How each hook's answer changes a message or a query. A bad answer raises and changes nothing."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any
from unicodedata import east_asian_width

from tachy.aligned import AlignedText, checked_confidence, checked_span
from tachy.errors import TachyError
from tachy.message import Message, Query
from tachy.values import Copy, Edit, Intent, Part, Slot, Span, Understanding


def _protect(message: Message, spans: Iterable[Span]) -> None:
    message.aligned = message.aligned.protect(spans)


def _edit(message: Message, edits: Iterable[Edit]) -> None:
    message.aligned = message.aligned.apply(edits)


def _prepare(query: Query, edits: Iterable[Edit]) -> None:
    query.aligned = query.aligned.overwrite(edits)


def _split(message: Message, spans: Iterable[Span | Part]) -> None:
    """Refine the parts so far, so that several splitters add up."""
    parts, length = [Part(*span) for span in spans], len(message.text)
    cuts = sorted(Part(*checked_span(start, end, length), checked_confidence(chance)) for start, end, chance in parts)
    if any(left.end > right.start for left, right in pairwise(cuts)):
        raise ValueError("the ranges of two requests overlap")
    parts = [
        Part(max(old.start, new.start), min(old.end, new.end), min(old.confidence, new.confidence))
        for old in message.parts
        for new in cuts
    ]
    if parts := [part for part in parts if part.start < part.end]:
        message.parts = _covering(parts, message.protected)


def _covering(parts: list[Part], protected: Iterable[Span]) -> list[Part]:
    """Widen and join parts until each protected span lies whole in one of them."""
    for span in protected:
        touched = [at for at, part in enumerate(parts) if part.start < span.end and span.start < part.end]
        touched = touched or [max(sum(part.end <= span.start for part in parts) - 1, 0)]
        first, last = touched[0], touched[-1]
        confidence = min(part.confidence for part in parts[first : last + 1])
        parts[first : last + 1] = [
            Part(min(parts[first].start, span.start), max(parts[last].end, span.end), confidence)
        ]
    return parts


def copied_words(message: Message, copy: Copy) -> str:
    if copy.turn is not None and not 0 <= copy.turn < len(message.context):
        raise ValueError(f"the context has no turn {copy.turn}")
    source = message.text if copy.turn is None else message.context[copy.turn]
    start, end = checked_span(*copy.source, len(source))
    return source[start:end]


def _rewrite(query: Query, answer: Iterable[Edit | Copy]) -> None:
    """Apply edits first, so that each copy can see the neighbours that it needs spaces from."""
    steps = list(answer)
    edits = [step for step in steps if not isinstance(step, Copy)]
    edited = query.aligned.slice(0, len(query.text)).apply(edits)
    copies, spaced = list[tuple[Copy, str]](), set[int]()
    for copy in sorted((step for step in steps if isinstance(step, Copy)), key=lambda copy: copy.at):
        at = copy.at + sum(
            change.end - change.start - (change.original_end - change.original_start)
            for change in edited.changes
            if change.original_start < copy.at
        )
        words = copied_words(query.message, copy)
        space = "" if words and east_asian_width(words[0]) == "W" else " "  # ideographs are written without spaces
        before = space if at not in spaced and edited.text[:at][-1:].strip() else ""
        after = space if edited.text[at : at + 1].isalnum() else ""
        if after:
            spaced.add(at)
        elif any(earlier.at == copy.at for earlier, _ in copies):
            before = space
        copies.append((copy._replace(source=Span(*copy.source)), before + words + after))
    query.aligned = query.rewritten = query.aligned.apply(edits, copies)


def _checked(answer: Understanding, text: AlignedText) -> Understanding:
    if not isinstance(answer, Understanding):
        raise TypeError(f"expected an Understanding, got {type(answer).__name__}")
    slots = [Slot(s.entity, *checked_span(s.start, s.end, len(text.text)), s.value, s.role) for s in answer.slots]
    return Understanding(answer.intent and _intent(answer.intent), slots, list(map(_intent, answer.ranking)))


def _intent(intent: Intent) -> Intent:
    """A plain one, whatever types a model's library gave its name and confidence."""
    name, confidence = str(intent.name), checked_confidence(intent.confidence)
    is_plain = type(intent) is Intent and name is intent.name and confidence is intent.confidence
    return intent if is_plain else Intent(name, confidence)


def _understand(query: Query, answer: Understanding) -> None:
    """Keep the answer, with its slots moved from the NLU's copy to the real query."""
    intent, slots, ranking = _checked(answer, query.aligned)
    if query.aligned.changes:
        slots = [Slot(s.entity, *query.aligned.to_original(s.start, s.end), s.value, s.role) for s in slots]
    query.understanding = Understanding(intent, slots, ranking)


def _amend(query: Query, answer: Understanding) -> None:
    query.understanding = _checked(answer, query.aligned)


_EDITS, _UNDERSTANDING = "a list of Edits that do not overlap", "an Understanding"
# For each hook, how its answer is applied and what that answer should be.
_HOOKS: dict[str, tuple[Callable[[Any, Any], None], str]] = {
    "protect": (_protect, "a list of Spans"),
    "normalize": (_edit, _EDITS),
    "correct": (_edit, _EDITS),
    "split": (_split, "a list of Spans or Parts that do not overlap"),
    "rewrite": (_rewrite, "a list of Edits and Copies that do not overlap"),
    "prepare": (_prepare, _EDITS),
    "understand": (_understand, _UNDERSTANDING),
    "amend": (_amend, _UNDERSTANDING),
}


def accept(hook: str, item: Message | Query, answer: Any) -> None:
    apply, wanted = _HOOKS[hook]
    try:
        if isinstance(answer, str):
            raise TypeError("a hook never returns a whole string")
        apply(item, answer)
    except (TypeError, ValueError, AttributeError) as error:
        raise TachyError(f"bad answer: {error}; return {wanted}, or None") from error

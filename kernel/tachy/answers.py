"""How each hook's answer changes a message or a query. A bad answer raises and changes nothing."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from tachy.aligned import AlignedText, checked_confidence, checked_span
from tachy.message import Message, Query
from tachy.values import Copy, Edit, Intent, Slot, Span, Understanding


def _protect(message: Message, spans: Iterable[Span]) -> None:
    message.aligned = message.aligned.protect(spans)


def _edit(item: Message | Query, edits: Iterable[Edit]) -> None:
    item.aligned = item.aligned.apply(edits)


def _split(message: Message, spans: Iterable[Span]) -> None:
    """Refine the parts so far, so that several splitters add up."""
    cuts = sorted(checked_span(start, end, len(message.text)) for start, end in spans)
    if any(left.end > right.start for left, right in pairwise(cuts)):
        raise ValueError("the ranges of two requests overlap")
    parts = [Span(max(old.start, new.start), min(old.end, new.end)) for old in message.parts for new in cuts]
    if parts := [part for part in parts if part.start < part.end]:
        message.parts = _covering(parts, message.protected)


def _covering(parts: list[Span], protected: Iterable[Span]) -> list[Span]:
    """Widen and join parts until each protected span lies whole in one of them."""
    for span in protected:
        touched = [at for at, part in enumerate(parts) if part.start < span.end and span.start < part.end]
        touched = touched or [max(sum(part.end <= span.start for part in parts) - 1, 0)]
        first, last = touched[0], touched[-1]
        parts[first : last + 1] = [Span(min(parts[first].start, span.start), max(parts[last].end, span.end))]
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
        before = " " if at not in spaced and edited.text[:at][-1:].strip() else ""
        after = " " if edited.text[at : at + 1].isalnum() else ""
        if after:
            spaced.add(at)
        elif any(earlier.at == copy.at for earlier, _ in copies):
            before = " "
        copies.append((copy._replace(source=Span(*copy.source)), before + words + after))
    query.aligned = query.rewritten = query.aligned.apply(edits, copies)


def _checked(answer: Understanding, text: AlignedText) -> Understanding:
    if not isinstance(answer, Understanding):
        raise TypeError(f"expected an Understanding, got {type(answer).__name__}")
    intent = answer.intent and Intent(str(answer.intent.name), checked_confidence(answer.intent.confidence))
    length = len(text.text)
    return Understanding(intent, [Slot(s.entity, *checked_span(s.start, s.end, length), s.value) for s in answer.slots])


def _understand(query: Query, answer: Understanding) -> None:
    """Keep the answer, with its slots moved from the NLU's copy to the real query."""
    intent, slots = _checked(answer, query.aligned)
    moved = [Slot(slot.entity, *query.aligned.to_original(slot.start, slot.end), slot.value) for slot in slots]
    query.understanding = Understanding(intent, moved)


def _amend(query: Query, answer: Understanding) -> None:
    query.understanding = _checked(answer, query.aligned)


ACCEPT: dict[str, Callable[[Any, Any], None]] = {
    "protect": _protect,
    "normalize": _edit,
    "correct": _edit,
    "split": _split,
    "rewrite": _rewrite,
    "prepare": _edit,
    "understand": _understand,
    "amend": _amend,
}

"""How each hook's answer changes a message or a query. A bad answer raises and changes nothing."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from tachy.aligned import checked_confidence, checked_span
from tachy.copying import rewritten
from tachy.errors import TachyError
from tachy.message import Message, Query
from tachy.results import Reply
from tachy.understanding import checked_understanding
from tachy.values import Copy, Edit, Part, Slot, Span, Understanding


def _protect(message: Message, spans: Iterable[Span]) -> None:
    message.aligned = message.aligned.protect(spans)


def _edit(message: Message, edits: Iterable[Edit]) -> None:
    edits = list(edits)
    edited = message.aligned.apply(edits)
    _note_refusals(message, edits)
    message.aligned = edited


def _rewrite(query: Query, steps: Iterable[Edit | Copy]) -> None:
    steps = list(steps)
    edited = rewritten(query.aligned, steps, query.message.text, query.message.context)
    _note_refusals(query, steps)
    query.aligned = edited
    query.real = edited


def _note_refusals(item: Message | Query, steps: Sequence[Edit | Copy]) -> None:
    if item.trace:
        for step in steps:
            if isinstance(step, Edit) and item.aligned.refuses(step):
                item.trace.refuse(item.text[step.start : step.end], step.replacement, was_skipped=False)


def _prepare(query: Query, edits: Iterable[Edit]) -> None:
    query.aligned = query.aligned.overwrite(edits)


def _split(message: Message, spans: Iterable[Span | Part]) -> None:
    """Refine the parts so far, so that several splitters add up."""
    cuts = []
    for span in spans:
        start, end, confidence = span if isinstance(span, Part) else Part(*span)
        cuts.append(Part(*checked_span(start, end, len(message.text)), checked_confidence(confidence)))
    _check_apart(cuts)
    parts = []
    for old in message.parts:
        for new in sorted(cuts):
            shared = Part(max(old.start, new.start), min(old.end, new.end), min(old.confidence, new.confidence))
            if shared.start < shared.end:
                parts.append(shared)
    if parts:
        message.parts = _covering(parts, message.protected)


def _check_apart(parts: list[Part]) -> None:
    for left, right in pairwise(sorted(parts)):
        if left.end > right.start:
            raise ValueError("the ranges of two requests overlap")


def _covering(parts: list[Part], protected: Iterable[Span]) -> list[Part]:
    """Widen and join parts until each protected span lies whole in one of them."""
    for span in protected:
        touched = [at for at, part in enumerate(parts) if _overlap(part, span)]
        if not touched:
            earlier = [at for at, part in enumerate(parts) if part.end <= span.start]
            touched = earlier[-1:] or [0]
        joined = slice(touched[0], touched[-1] + 1)
        start = min(parts[touched[0]].start, span.start)
        end = max(parts[touched[-1]].end, span.end)
        confidence = min(part.confidence for part in parts[joined])
        parts[joined] = [Part(start, end, confidence)]
    return parts


def _overlap(part: Part, span: Span) -> bool:
    return part.start < span.end and span.start < part.end


def _understand(query: Query, answer: Understanding) -> None:
    """Move the slots from the NLU's copy to the real query. What a fallback leaves empty stays as it was."""
    intent, slots, ranking = checked_understanding(answer, len(query.aligned.text))
    if query.aligned.changes:
        to_real = query.aligned.to_original
        slots = [Slot(slot.entity, *to_real(slot.start, slot.end), slot.value, slot.role, slot.group) for slot in slots]
    earlier = query.understanding
    query.understanding = Understanding(intent, slots or list(earlier.slots), ranking or list(earlier.ranking))


def _amend(query: Query, answer: Understanding) -> None:
    query.understanding = checked_understanding(answer, len(query.text))


def _review(message: Message, answer: Iterable[Query]) -> None:
    queries = list(answer)
    if not all(isinstance(query, Query) and query.message is message for query in queries):
        raise TypeError("expected queries of this message")
    if not message.queries:
        return  # a blank message has none
    if not queries or not all(query.text.strip() for query in queries):
        raise ValueError("a message needs a query, and a query needs words")
    parts = [Part(query.start, query.end) for query in queries]
    _check_apart(parts)
    for span in message.protected:
        if message.text[span.start : span.end].strip() and not any(_overlap(part, span) for part in parts):
            raise ValueError("a protected span would be dropped")
    message.queries = queries


def _reply(message: Message, answer: Iterable[Reply]) -> None:
    replies = list(answer)
    for reply in replies:
        if not isinstance(reply, Reply) or not isinstance(reply.messages, list):
            raise TypeError(f"expected a Reply with a list of messages, got {type(reply).__name__}")
        if not all(isinstance(said, dict) for said in reply.messages):
            raise TypeError("each of a Reply's messages must be a dictionary")
    message.replies = replies


_EDITS = "a list of Edits that do not overlap"
# For each hook, how its answer is applied and what that answer should be.
_HOOKS: dict[str, tuple[Callable[[Any, Any], None], str]] = {
    "protect": (_protect, "a list of Spans"),
    "normalize": (_edit, _EDITS),
    "correct": (_edit, _EDITS),
    "split": (_split, "a list of Spans or Parts that do not overlap"),
    "rewrite": (_rewrite, "a list of Edits and Copies that do not overlap"),
    "prepare": (_prepare, _EDITS),
    "understand": (_understand, "an Understanding"),
    "amend": (_amend, "an Understanding"),
    "review": (_review, "a list of Queries that do not overlap"),
    "reply": (_reply, "a list of Replies"),
}


def accept(hook: str, item: Message | Query, answer: Any) -> None:
    apply, wanted = _HOOKS[hook]
    try:
        if isinstance(answer, str):
            raise TypeError("a hook never returns a whole string")
        apply(item, answer)
    except (TypeError, ValueError, AttributeError) as error:
        raise TachyError(f"bad answer: {error}; return {wanted}, or None") from error

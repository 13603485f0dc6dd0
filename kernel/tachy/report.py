"""Turn a processed message into its Result, with every offset mapped back to the original."""

from tachy.changes import Change
from tachy.copying import copied_words
from tachy.errors import UsageError
from tachy.hookspecs import PROJECT
from tachy.message import Message, Query
from tachy.results import Correction, Entity, Failure, ParsedQuery, Recovered, Result
from tachy.session import Checkpoint
from tachy.values import Copy, Slot

Place = tuple[int, int] | tuple[None, None]  # a range of the original message, or nowhere in it
_NOWHERE = (None, None)


def report(message: Message) -> Result:
    original = message.original
    text = message.aligned.text
    corrections = []
    for start, end, original_start, original_end, kind, confidence, _ in message.aligned.changes:
        typed = original[original_start:original_end]
        meant = text[start:end]
        if typed != meant:
            corrections.append(Correction(original_start, original_end, typed, meant, kind, confidence))
    queries = [_parsed(query) for query in message.queries]
    timings = message.trace.timings if message.trace else None
    refused = message.trace.refused if message.trace else None
    return Result(
        original, text, corrections, queries, message.failures, message.data, timings, refused, message.top_level
    )


def _parsed(query: Query) -> ParsedQuery:
    message = query.message
    intent, slots, ranking = query.understanding
    confidence = query.confidence
    recovered = []
    for change in query.real.changes:
        if change.copy:
            recovered.append(_recovered(query, change))
            confidence = min(confidence, change.confidence)
    start, end = message.aligned.to_original(query.start, query.end)
    entities = [_entity(query, slot) for slot in slots]
    entities += query.inherited
    return ParsedQuery(query.real.text, start, end, confidence, intent, ranking, entities, recovered, query.data)


def _recovered(query: Query, change: Change) -> Recovered:
    copy = change.copy
    assert copy
    message = query.message
    words = copied_words(copy, message.text, message.context)
    start, end = _antecedent(message, copy, 0, len(words))
    inserted = query.real.text[change.start : change.end]  # with the spaces that were added around it
    query_start = change.end - len(inserted.lstrip())
    query_end = query_start + len(inserted.strip())
    turn_start, turn_end = _NOWHERE if copy.turn is None or isinstance(copy.source, str) else copy.source
    return Recovered(words, start, end, copy.turn, change.confidence, query_start, query_end, turn_start, turn_end)


def _antecedent(message: Message, copy: Copy, start: int, end: int) -> Place:
    """Where a range of a copy's words was taken from."""
    if copy.turn is not None or isinstance(copy.source, str):
        return _NOWHERE
    source_start, _ = copy.source
    return message.aligned.to_original(source_start + start, source_start + end)


def _entity(query: Query, slot: Slot) -> Entity:
    text = query.real.text[slot.start : slot.end]
    value = text if slot.value is None else slot.value
    (start, end), is_inferred = place(query, slot.start, slot.end)
    return Entity(slot.entity, value, start, end, is_inferred, text, slot.role, slot.group)


def place(query: Query, start: int, end: int) -> tuple[Place, bool]:
    """Where a range of a query stands in the message, and whether any of it was copied in.

    It points at the query's own words if it has any, else at the antecedent.
    """
    copied = [change for change in query.real.changes if change.copy and change.start < end and start < change.end]
    own_start, own_end = query.real.to_original(start, end)
    if copied and not query.real.original[own_start:own_end].strip():
        return _place_in_copy(query, copied[0], start, end), True
    return query.message.aligned.to_original(query.start + own_start, query.start + own_end), bool(copied)


def _place_in_copy(query: Query, change: Change, start: int, end: int) -> Place:
    """The range's part of the antecedent, or all of that if a later plugin has reworded the copy."""
    assert change.copy
    message = query.message
    words = copied_words(change.copy, message.text, message.context)
    words_start = query.real.text.find(words, change.start, change.end)
    if words_start < 0:
        return _antecedent(message, change.copy, 0, len(words))
    first = min(max(start - words_start, 0), len(words))
    last = min(max(end - words_start, 0), len(words))
    return _antecedent(message, change.copy, first, last)


def conclude(message: Message, checkpoint: Checkpoint | None, *, is_turn: bool) -> None:
    """Keep what the message did to its session. If a required plugin failed, undo that and raise."""
    if message.refusal:
        if checkpoint:
            checkpoint.restore()
        raise message.refusal
    if checkpoint is None:
        return
    if is_turn:
        checkpoint.session.add_turn(message.text)
    try:
        checkpoint.settle()
    except UsageError as error:
        message.failures.append(Failure(PROJECT, "session", str(error)))

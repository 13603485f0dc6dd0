"""Turn a processed message into its Result, with every offset mapped back to the original."""

from tachy.aligned import Change
from tachy.answers import copied_words
from tachy.message import Message, Query
from tachy.results import Correction, Entity, ParsedQuery, Recovered, Result
from tachy.values import Copy, Slot


def report(message: Message, *, trace: bool) -> Result:
    original, text = message.original, message.text
    corrections = [
        Correction(first, last, original[first:last], text[start:end], kind, confidence)
        for start, end, first, last, kind, confidence, _ in message.aligned.changes
        if original[first:last] != text[start:end]
    ]
    queries = [_query(query) for query in message.queries]
    return Result(original, text, corrections, queries, message.failures, message.data, message.timings if trace else None)


def _query(query: Query) -> ParsedQuery:
    message = query.message
    intent, slots, ranking = query.understanding
    copies = [(change, change.copy) for change in query.aligned.changes if change.copy]
    recovered = [
        Recovered(copied_words(message, copy), *_source(message, copy, *copy.source), copy.turn, change.confidence)
        for change, copy in copies
    ]
    entities = [_entity(query, slot, copies) for slot in slots]
    start, end = message.aligned.to_original(query.start, query.end)
    confidence = min([query.confidence, *(copy.confidence for copy in recovered)])
    return ParsedQuery(query.text, start, end, confidence, intent, ranking, entities, recovered, query.data)


def _source(message: Message, copy: Copy, start: int, end: int) -> tuple[int | None, int | None]:
    return message.aligned.to_original(start, end) if copy.turn is None else (None, None)


def _entity(query: Query, slot: Slot, copies: list[tuple[Change, Copy]]) -> Entity:
    text = query.text[slot.start : slot.end]
    return Entity(slot.entity, text if slot.value is None else slot.value, *_place(query, slot, copies), text, slot.role)


def _place(query: Query, slot: Slot, copies: list[tuple[Change, Copy]]) -> tuple[int | None, int | None, bool]:
    """An entity points at the query's own words if it has any, else at the antecedent. The flag means inferred."""
    message = query.message
    touched = [(change, copy) for change, copy in copies if change.start < slot.end and slot.start < change.end]
    start, end = query.aligned.to_original(slot.start, slot.end)
    if not touched or query.aligned.original[start:end].strip():
        return *message.aligned.to_original(query.start + start, query.start + end), bool(touched)
    change, copy = touched[0]
    start, end = copy.source
    # Narrow it to the slot's part of the copy, unless a later plugin has reworded that.
    found = query.text.find(copied_words(message, copy), change.start, change.end)
    if found >= 0:
        start, end = (min(max(start + offset - found, start), end) for offset in (slot.start, slot.end))
    return *_source(message, copy, start, end), True

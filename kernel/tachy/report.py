"""Turn a processed message into its Result, with every offset mapped back to the original."""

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
    return Result(
        original, text, corrections, queries, message.failures, message.data, message.timings if trace else None
    )


def _query(query: Query) -> ParsedQuery:
    message = query.message
    intent, slots, ranking = query.understanding
    recovered = [
        Recovered(copied_words(message, copy), *_source(message, copy, *copy.source), copy.turn, change.confidence)
        for change in query.rewritten.changes
        if (copy := change.copy)
    ]
    start, end = message.aligned.to_original(query.start, query.end)
    confidence = min([query.confidence, *(copy.confidence for copy in recovered)])
    entities = [_entity(query, slot) for slot in slots]
    return ParsedQuery(query.rewritten.text, start, end, confidence, intent, ranking, entities, recovered, query.data)


def _source(message: Message, copy: Copy, start: int, end: int) -> tuple[int | None, int | None]:
    return message.aligned.to_original(start, end) if copy.turn is None else (None, None)


def _entity(query: Query, slot: Slot) -> Entity:
    text = query.rewritten.text[slot.start : slot.end]
    value = text if slot.value is None else slot.value
    return Entity(slot.entity, value, *place(query, slot.start, slot.end), text, slot.role)


def place(query: Query, first: int, last: int) -> tuple[int | None, int | None, bool]:
    """Where a range of a query stands in the message, and whether any of it was copied in.

    It points at the query's own words if it has any, else at the antecedent.
    """
    message, rewritten = query.message, query.rewritten
    touched = [(c, c.copy) for c in rewritten.changes if c.copy and c.start < last and first < c.end]
    start, end = rewritten.to_original(first, last)
    if not touched or rewritten.original[start:end].strip():
        return *message.aligned.to_original(query.start + start, query.start + end), bool(touched)
    change, copy = touched[0]
    start, end = copy.source
    # Narrow it to the range's part of the copy, unless a later plugin has reworded that.
    found = rewritten.text.find(copied_words(message, copy), change.start, change.end)
    if found >= 0:
        start, end = (min(max(start + offset - found, start), end) for offset in (first, last))
    return *_source(message, copy, start, end), True

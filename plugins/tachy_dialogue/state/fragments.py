"""What becomes of a fragment such as `còn màu đen thì sao`: a whole request, or the same words with entities."""

from tachy import Intent, Nlu, Query, Slot, Understanding
from tachy_dialogue.language import phrases
from tachy_dialogue.state.completing import repeat_request
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Request, Value
from tachy_dialogue.state.reading import Reading
from tachy_dialogue.state.schema import entity_and_role
from tachy_dialogue.words import Words


def should_repeat(request: Request, reading: Reading) -> bool:
    """An answer is what the bot waits for. A corrected command has run already, and must not run again."""
    cues = reading.cues
    if reading.is_answer or not request.text or len({found.slot for found in reading.values}) < len(reading.values):
        return False
    if request.only_looks_up:
        return cues.leans or cues.corrects
    if cues.corrects:
        return False
    return cues.adds or (cues.leans and not phrases("words.grave").are_in(Words(request.text)))


def as_request(
    query: Query, reading: Reading, request: Request, values: dict[str, Value], knowledge: Knowledge, nlu: Nlu
) -> Query | None:
    """The earlier request with these values. None if the NLU finds that they have made another request of it."""
    completed, slots = repeat_request(query, reading.words, reading.values[-1], request, values, knowledge)
    answer = Understanding(Intent(request.intent, request.confidence))
    if nlu.is_free:
        (answer,) = nlu.understand([completed])
    if answer.intent is None or answer.intent.name != request.intent:
        return None
    return completed.with_understanding(answer._replace(slots=slots))


def with_entities(query: Query, reading: Reading, earlier: dict[str, Value]) -> Query:
    """A fragment as it was typed, with the entities that it gives and those of its request."""
    words = reading.words
    slots = []
    for found in reading.values:
        entity, role = entity_and_role(found.slot)
        value = None if found.value == words.said(found.run) else found.value
        slots.append(Slot(entity, words.starts[found.run.start], words.ends[found.run.end - 1], value, role))
    query = query.with_understanding(query.understanding._replace(slots=slots))
    for slot, held in earlier.items():
        entity, role = entity_and_role(slot)
        query = query.inherit(entity, held.value, role)
    return query

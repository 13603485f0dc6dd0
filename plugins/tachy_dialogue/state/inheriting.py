"""Which earlier values a whole request takes over, as `có màu đen không` takes the product."""

from collections.abc import Iterable

from tachy import Nlu, Query, Slot, Understanding
from tachy_dialogue.language import is_question, phrases
from tachy_dialogue.state.completing import Completion, pointer_in, ways_to_add
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Memory, Request, Value
from tachy_dialogue.state.profiles import NAMED
from tachy_dialogue.state.reading import Reading
from tachy_dialogue.state.schema import entity_and_role, slot_name
from tachy_dialogue.words import Words

# The share of an intent's examples that must have a slot, before a request inherits it.
USUALLY = 0.4
AT_TIMES = 0.15  # enough for the same question again, where a word points back, or for the other end of a trip
OLDEST = 5  # turns since a value was last said or used


def inheritable(request: Request, reading: Reading, memory: Memory, knowledge: Knowledge) -> dict[str, Value]:
    if reading.cues.rejected or reading.cues.indifferences:
        return {}
    points_back = pointer_in(reading.words) is not None
    shares = {}
    for slot, value in memory.slots.items():
        is_at_hand = value.text and slot not in request.slots and memory.turn - value.turn <= OLDEST
        if not is_at_hand or (value.is_spent and not request.only_looks_up and not points_back):
            continue
        if not _names_another(reading, slot, knowledge) and not _is_in_another_role(slot, value, request, memory):
            share = knowledge.share(request.intent, slot)
            shares[slot] = _guessed_share(slot, reading, memory) if share is None else share
    usual_entities = {entity_and_role(slot)[0] for slot, share in shares.items() if share >= USUALLY}
    values = {}
    for slot, share in shares.items():
        is_asked_again = request.only_looks_up and memory.slots[slot].intent == request.intent
        is_invited = points_back or is_asked_again or entity_and_role(slot)[0] in usual_entities
        if is_invited and share >= AT_TIMES:
            values[slot] = memory.slots[slot]
    return values


def _guessed_share(slot: str, reading: Reading, memory: Memory) -> float:
    """An intent that we know nothing of may take the last request's slots, if the words lean on that request."""
    last_slots = next((request.slots for request in reversed(memory.requests) if request.slots), [])
    lacks_a_subject = not memory.slots[slot].is_spent and _lacks_a_subject(reading)
    return USUALLY if slot in last_slots and (pointer_in(reading.words) or lacks_a_subject) else 0.0


def _lacks_a_subject(reading: Reading) -> bool:
    """Such as `giá bao nhiêu` or `có màu đen không`."""
    words = reading.words
    properties = phrases("leaning.properties").numbers_in(words)
    grammar = phrases("words.particles", "words.persons", "words.links", "words.questions", "words.others")
    told = {number for found in reading.values if found.phrase.start in properties for number in found.run.numbers()}
    is_bare = len(properties | grammar.numbers_in(words) | told) == len(words)
    return bool(properties) and is_bare and is_question(words)


def _names_another(reading: Reading, slot: str, knowledge: Knowledge) -> bool:
    """Whether the request asks which value there is (`có màu nào`), or may hold one that nobody recognised."""
    words = reading.words
    profile = knowledge.profile(slot)
    for run in phrases("words.which").find(words):
        if profile.lead(words, run.start)[1] == NAMED or profile.name_at(words, run.end):
            return True
    told = {number for found in reading.values for number in found.phrase.numbers()}
    has_new_name = any(words.is_name(number) and number not in told for number in range(len(words)))
    return has_new_name and not profile.is_numeric


def _is_in_another_role(slot: str, value: Value, request: Request, memory: Memory) -> bool:
    """A trip from Huế does not inherit Huế as its destination."""
    entity, _ = entity_and_role(slot)
    twins = [other for other in request.slots if entity_and_role(other)[0] == entity and other in memory.slots]
    return any(memory.slots[other].value == value.value for other in twins)


def with_inherited(
    query: Query, words: Words, values: dict[str, Value], knowledge: Knowledge, nlu: Nlu
) -> tuple[Query, dict[str, Value]]:
    """The query with the values that it could take, and those values.

    They go into its words if the NLU then finds them and the same intent. Otherwise they are only added as entities,
    and only where the intent is known to take them.
    """
    intent = query.understanding.intent
    if not values or intent is None:
        return query, {}
    if nlu.is_free:
        completions = ways_to_add(query, words, values)
        answers = nlu.understand([completion.query for completion in completions])
        for completion, answer in zip(completions, answers, strict=True):
            if _is_understood_as_meant(completion, answer, query.understanding):
                return completion.query, values
    values = {slot: value for slot, value in values.items() if knowledge.share(intent.name, slot)}
    for slot, value in values.items():
        entity, role = entity_and_role(slot)
        query = query.inherit(entity, value.value, role)
    return query, values


def _is_understood_as_meant(completion: Completion, answer: Understanding, before: Understanding) -> bool:
    if not answer.intent or not before.intent or answer.intent.name != before.intent.name:
        return False
    found = {(slot.entity, slot.role, slot.start, slot.end) for slot in answer.slots}
    added = {(slot.entity, slot.role, slot.start, slot.end) for slot in completion.slots}
    return added <= found and _kinds(answer.slots) == _kinds([*before.slots, *completion.slots])


def _kinds(slots: Iterable[Slot]) -> set[str]:
    return set(map(slot_name, slots))

"""Which earlier values a whole request takes over, as `có màu đen không` takes the product."""

from collections.abc import Collection, Iterable

from tachy import Nlu, Query, Slot, Understanding
from tachy_dialogue.language import POLITE, is_question, phrases
from tachy_dialogue.state.completing import Completion, pointer_in, ways_to_add
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Memory, Request, Value
from tachy_dialogue.state.profiles import NAMED, has_digit, kinds_of
from tachy_dialogue.state.reading import SURE, Reading
from tachy_dialogue.state.schema import entity_and_role, slot_name
from tachy_dialogue.words import Words

# The share of an intent's examples that must have a slot, before a request inherits it.
USUALLY = 0.4
AT_TIMES = 0.15  # enough for the same question again, where a word points back, or for the other end of a trip
LONGEST_FOLLOW_UP = 7  # words, apart from its values and politeness
_TIMES = ("date", "time")
_PLACES = ("place", "origin", "destination", "address")
OLDEST = 5  # turns since a value was last said or used


class Inheritance:
    """For one request, whose own values are in `memory` already. `changed` are those that replaced another."""

    def __init__(
        self, request: Request, reading: Reading, changed: Collection[str], memory: Memory, knowledge: Knowledge
    ) -> None:
        self._request = request
        self._reading = reading
        self._words = reading.words
        self._changed = changed
        self._memory = memory
        self._knowledge = knowledge
        self._points_back = pointer_in(reading.words) is not None
        told = {number for found in reading.values for number in found.phrase.numbers()}
        self._other_words = set(range(len(reading.words))) - told - POLITE.numbers_in(reading.words)

    def values(self) -> dict[str, Value]:
        cues = self._reading.cues
        if cues.rejected or cues.indifferences or not (self._points_back or self._is_short()):
            return {}
        if self._request.confidence < SURE and not self._points_back:
            return {}
        shares = {slot: self._share(slot) for slot in self._memory.slots if self._is_at_hand(slot)}
        shares = {slot: share for slot, share in shares.items() if share >= max(AT_TIMES, self._new_subject_share())}
        usual = {entity_and_role(slot)[0] for slot, share in shares.items() if share >= USUALLY}
        wanted = [slot for slot in shares if entity_and_role(slot)[0] in usual or self._is_invited(slot)]
        return {slot: self._memory.slots[slot] for slot in wanted if not self._may_have_its_own(slot)}

    def _is_short(self) -> bool:
        """A long request says all that it means."""
        return len(self._other_words) <= LONGEST_FOLLOW_UP

    def _is_at_hand(self, slot: str) -> bool:
        value = self._memory.slots[slot]
        if not value.text or slot in self._request.slots or self._memory.turn - value.turn > OLDEST:
            return False
        if self._points_back:
            return not (self._says_it() and _is_a_setting(slot))
        if value.is_spent and not self._request.only_looks_up:
            return False
        # The shipped NLU serves many subjects, and the first word of an intent says which.
        is_another_subject = value.intent.partition("_")[0] != self._request.intent.partition("_")[0]
        return not (is_another_subject and self._knowledge.bot.is_shipped(self._request.intent))

    def _says_it(self) -> bool:
        return phrases("leaning.pronouns").are_in(self._words)

    def _share(self, slot: str) -> float:
        """An intent that we know nothing of may take the last request's slots, if the words lean on that request."""
        share = self._knowledge.share(self._request.intent, slot)
        if share is not None:
            return share
        last_slots = next((request.slots for request in reversed(self._memory.requests) if request.slots), [])
        leans = self._points_back or (not self._memory.slots[slot].is_spent and self._lacks_a_subject())
        return USUALLY if slot in last_slots and leans else 0.0

    def _new_subject_share(self) -> float:
        """Another product does not get the last one's colour, but another colour keeps the product."""
        subjects = [slot for slot in self._changed if not _is_a_time(slot) and "." not in slot]
        return max(
            (self._knowledge.bot.intents.get(self._request.intent, {}).get(slot, 0.0) for slot in subjects), default=0.0
        )

    def _is_invited(self, slot: str) -> bool:
        is_asked_again = self._request.only_looks_up and self._memory.slots[slot].intent == self._request.intent
        return is_asked_again or (self._points_back and not _is_a_time(slot))

    def _lacks_a_subject(self) -> bool:
        """Such as `giá bao nhiêu` or `có màu đen không`."""
        words = self._words
        properties = phrases("leaning.properties").numbers_in(words)
        grammar = phrases("words.links", "words.questions", "words.others").numbers_in(words)
        only_has_properties = all(found.phrase.start in properties for found in self._reading.values)
        is_bare = only_has_properties and self._other_words <= properties | grammar
        return bool(properties) and is_bare and is_question(words)

    def _may_have_its_own(self, slot: str) -> bool:
        """Whether the request asks which value there is (`có màu nào`), or may hold one that nobody recognised."""
        words = self._words
        profile = self._knowledge.profile(slot)
        for run in phrases("words.which").find(words):
            if profile.lead(words, run.start)[1] == NAMED or profile.name_at(words, run.end):
                return True
        held = self._memory.slots[slot]
        if has_digit([held.text]) or phrases("words.numbers").are_in(Words(held.text)):
            numbers = phrases("words.numbers").numbers_in(words)
            if any(_is_alike(slot, found.slot) for found in self._reading.values):
                return True
            if any(number in numbers or has_digit([words.plain[number]]) for number in self._other_words):
                return True
        has_new_name = any(map(words.is_name, self._other_words))
        return (has_new_name and not profile.is_numeric) or self._is_in_another_role(slot, held)

    def _is_in_another_role(self, slot: str, held: Value) -> bool:
        """A trip from Huế does not inherit Huế as its destination."""
        entity, _ = entity_and_role(slot)
        twins = [found for found in self._reading.values if entity_and_role(found.slot)[0] == entity]
        return any(found.value == held.value for found in twins)


def _is_alike(slot: str, other: str) -> bool:
    """Such as `price` and `max_price`."""
    return any(kind in kinds_of(other) for kind in kinds_of(slot))


def _is_a_time(slot: str) -> bool:
    return any(kind.name in _TIMES for kind in kinds_of(slot))


def _is_a_setting(slot: str) -> bool:
    """`nó` stands for a thing, and not for a place or a time."""
    return _is_a_time(slot) or any(kind.name in _PLACES for kind in kinds_of(slot))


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

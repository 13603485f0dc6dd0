"""Read one query: what it tells, takes back and asks for, and whether it is only a fragment."""

import re
from dataclasses import dataclass, field

from tachy import Nlu, Understanding
from tachy_dialogue.language import QUESTIONS, is_question, phrases, wants_to_leave
from tachy_dialogue.state.cues import Cues, find_cues
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Memory, Request
from tachy_dialogue.state.naming import named_slots, slots_asked_in
from tachy_dialogue.state.profiles import NAMED
from tachy_dialogue.state.schema import marks_a_request, slot_name
from tachy_dialogue.state.values import Finder, Found
from tachy_dialogue.words import Run, Words

# What the conversation adds to the score of a fragment's value, for a slot that is…
JUST_REJECTED = 4.0
ASKED_FOR = 3.0
MISSING = 2.4  # from the last request
IN_THE_LAST_REQUEST = 2.0
TAKEN_BY_THE_LAST_REQUEST = 1.0
SAID_LAST = 0.3
SURE = 0.5  # a request with a less likely intent may be about anything
LONGEST_FRAGMENT = 14  # words
SHORT = 4  # words
_NUMBER = re.compile(r"\b\d+\b")


@dataclass
class Reading:
    words: Words
    cues: Cues
    values: list[Found] = field(default_factory=list)
    indifferent: list[str] = field(default_factory=list)  # the slots for which any value will do
    request: Request | None = None  # for a fragment, which is no request itself: the earlier one that it belongs to
    is_answer: bool = False  # a fragment that the bot asked for


class Reader:
    def __init__(self, memory: Memory, knowledge: Knowledge, nlu: Nlu) -> None:
        self._memory = memory
        self._knowledge = knowledge
        self._nlu = nlu

    def read(self, words: Words, understanding: Understanding) -> Reading:
        for slot in understanding.slots:
            if not marks_a_request(slot):
                self._knowledge.profile(slot_name(slot))
        cues = find_cues(words, self._memory, self._knowledge)
        is_marked = cues.leans or cues.corrects or bool(cues.indifferences or self._memory.question)
        if is_marked or (len(words) <= SHORT and not is_question(words)):
            self._knowledge.discover(self._nlu, [words, Words(self._memory.question)])
            cues = find_cues(words, self._memory, self._knowledge)
        finder = Finder(words, understanding.slots, self._knowledge, cues.covered)
        asked = self._asked_slots()
        reading = Reading(words, cues)
        if self._memory.requests and _may_be_a_fragment(words, cues):
            is_a_name = len(words) > 1 and all(map(words.is_name, range(1, len(words)))) and words.text[0].isupper()
            may_guess = cues.leans or cues.corrects or bool(asked) or is_a_name
            reading.values = finder.in_fragment(self._expected(cues, asked), may_guess=may_guess)
            if self._is_all_explained(reading, may_choose=cues.corrects or bool(asked)):
                reading.request = self._request_for(reading, asked, is_marked=is_marked)
            if self._has_its_own_verb(reading, understanding, asked):
                reading.request = None
        if reading.request:
            reading.values = [self._with_implied_words(found) for found in reading.values]
            fills_what_was_asked = any(found.slot in asked for found in reading.values)
            reading.is_answer = fills_what_was_asked and not cues.rejected and not cues.leans
        else:
            reading.values = finder.in_request(understanding.intent.name if understanding.intent else "")
            reading.values = reading.values or self._whole_answer(words, cues)
        reading.values = [found for found in reading.values if not _is_refused(found, cues)]
        reading.indifferent = self._indifferent_slots(reading, asked)
        return reading

    def _asked_slots(self) -> list[str]:
        """The likeliest first. A slot that has no value yet is likelier, and so is one that the last request takes."""
        memory = self._memory
        if memory.asked_slot:
            return [self._knowledge.profile(self._knowledge.bot.slot_for(memory.asked_slot)).slot]
        scores = slots_asked_in(Words(memory.question), self._knowledge.profiles.values())
        for slot in scores:
            if slot in memory.slots:
                scores[slot] /= 2
            if memory.requests and self._knowledge.share(memory.requests[-1].intent, slot) == 0:
                scores[slot] /= 2
        return sorted(scores, key=lambda slot: -scores[slot])

    def _whole_answer(self, words: Words, cues: Cues) -> list[Found]:
        """A form that asks for an address or a reason takes whatever is said, but for a question or a refusal."""
        slot = self._memory.asked_slot
        is_other = cues.indifferences or cues.rejected or is_question(words) or wants_to_leave(words)
        if not slot or not words.keys or is_other:
            return []
        text = words.said(words.all())
        return [Found(self._knowledge.bot.slot_for(slot), words.all(), words.all(), text, text, 0.0)]

    def _expected(self, cues: Cues, asked: list[str]) -> dict[str, float]:
        expected: dict[str, float] = {}
        request = self._last_request_with_slots()
        if request:
            for slot in self._knowledge.profiles:
                if slot in request.slots:
                    expected[slot] = IN_THE_LAST_REQUEST
                elif self._knowledge.share(request.intent, slot):
                    expected[slot] = TAKEN_BY_THE_LAST_REQUEST
            for slot in request.slots[-1:]:
                expected[slot] = IN_THE_LAST_REQUEST + SAID_LAST
            if not (asked or cues.leans or cues.corrects):
                expected |= self._missing_from(request)
        for slot in asked[:1]:
            expected[slot] = ASKED_FOR + expected.get(slot, 0.0)
        for slot in cues.rejected:
            expected[slot] = JUST_REJECTED
        return expected

    def _missing_from(self, request: Request) -> dict[str, float]:
        """Where we cannot hear the bot, a bare value most likely answers its question for a slot that is missing."""
        shares = self._knowledge.bot.intents.get(request.intent, {}) if request is self._memory.requests[-1] else {}
        return {slot: MISSING + share / 10 for slot, share in shares.items() if slot not in request.slots}

    def _last_request_with_slots(self) -> Request | None:
        for request in reversed(self._memory.requests):
            if request.slots or self._knowledge.bot.intents.get(request.intent):
                return request
        return None

    def _request_for(self, reading: Reading, asked: list[str], *, is_marked: bool) -> Request | None:
        """The latest one that has or takes the fragment's slots. Digressions are passed over."""
        slots = [found.slot for found in reading.values] + reading.cues.rejected
        latest_first = self._memory.requests[::-1]
        if not slots or set(slots) & set(asked):
            request = self._last_request_with_slots() if self._knowledge.bot.has_examples else None
            return request or latest_first[0]
        for request in latest_first:
            shares = [self._knowledge.share(request.intent, slot) for slot in slots]
            if set(slots) & set(request.slots) or any(shares):
                return request
        if is_marked or not self._knowledge.bot.has_examples:
            return self._last_request_with_slots() or latest_first[0]
        return None

    def _has_its_own_verb(self, reading: Reading, understanding: Understanding, asked: list[str]) -> bool:
        """`mua` often leads a product, but after a question about a price, `mua Redmi 13` is a new request."""
        request = reading.request
        intent = understanding.intent
        if request is None or intent is None or intent.name == request.intent or intent.confidence < SURE:
            return False
        words = reading.words
        earlier_words = Words(request.text).plain
        grammar = phrases("words.particles", "words.persons", "words.links", "words.prepositions").numbers_in(words)
        for found in reading.values:
            lead, reliability = self._knowledge.profile(found.slot).lead(words, found.run.start)
            is_new = any(words.plain[number] not in earlier_words for number in set(lead.numbers()) - grammar)
            if is_new and reliability < NAMED and found.slot not in asked:
                return True
        return False

    def _with_implied_words(self, found: Found) -> Found:
        """After `ngày 15`, a bare `16` is `ngày 16`."""
        earlier = self._memory.slots.get(found.slot)
        if earlier and found.text.isdigit() and len(_NUMBER.findall(earlier.text)) == 1:
            text = _NUMBER.sub(found.text, earlier.text)
            return found._replace(text=text, value=text) if text != found.text else found
        return found

    def _is_all_explained(self, reading: Reading, *, may_choose: bool) -> bool:
        words = reading.words
        fillers = ["words.particles", "words.persons", "words.links"]
        if may_choose:
            fillers.append("words.choosing")
        explained = reading.cues.covered | phrases(*fillers).numbers_in(words)
        for found in reading.values:
            explained.update(found.phrase.numbers())
        for anchor in reading.cues.indifferences:
            explained.update(self._names_around(words, anchor))
        tells_something = reading.values or reading.cues.rejected or reading.cues.indifferences
        return bool(tells_something) and len(explained) == len(words)

    def _names_around(self, words: Words, anchor: Run) -> set[int]:
        numbers: set[int] = set()
        for profile in self._knowledge.profiles.values():
            for end in range(max(anchor.start - 1, 0), anchor.start + 1):
                numbers.update(profile.lead(words, end)[0].numbers())
            for names in profile.names:
                numbers.update(names.numbers_in(words))
        return numbers

    def _indifferent_slots(self, reading: Reading, asked: list[str]) -> list[str]:
        words = reading.words
        told = {found.slot for found in reading.values}
        open_profiles = [profile for slot, profile in self._knowledge.profiles.items() if slot not in told]
        slots: list[str] = []
        for anchor in reading.cues.indifferences:
            clause = words.clause_of(anchor.start)
            named = named_slots(words, clause, anchor, open_profiles)
            unanswered = [slot for slot in asked if slot not in told]
            agreed = [slot for slot in unanswered[:1] if slot in named and named[slot] == max(named.values())]
            is_list = phrases("words.conjunctions").are_in(words, clause)
            if named:
                slots += list(named)[:2] if is_list else (agreed or list(named))[:1]
            else:
                slots += self._all_that_was_asked(unanswered)
        return slots

    def _all_that_was_asked(self, asked: list[str]) -> list[str]:
        """A question may be about two slots at once."""
        question = Words(self._memory.question)
        if question.keys and phrases("words.conjunctions").are_in(question, question.clause_of(len(question) - 1)):
            return asked[:1] + [slot for slot in asked[1:2] if slot not in self._memory.slots]
        return asked[:1]


def _may_be_a_fragment(words: Words, cues: Cues) -> bool:
    """A question word of its own makes a whole request, unless it is part of a name."""
    own_questions = [run for run in QUESTIONS.find(words) if cues.is_free(run) and not words.is_name(run.start)]
    return len(words) <= LONGEST_FRAGMENT and not own_questions


def _is_refused(found: Found, cues: Cues) -> bool:
    return not cues.refusal_ends.isdisjoint(range(found.phrase.start, found.run.start + 1))

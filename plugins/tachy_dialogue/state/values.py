"""Find the values in a query. The NLU's entities are one kind of evidence; on a fragment they are seldom enough."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tachy import Slot
from tachy_dialogue.language import phrases
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.profiles import Profile, has_digit
from tachy_dialogue.state.schema import entity_and_role, marks_a_request, shape_of, slot_name
from tachy_dialogue.words import Run, Words

# What each sign adds to the score of some words as the value of a slot.
KNOWN_VALUE = 3.0  # or one that fits the pattern of its kind, such as a date
TAGGED = 3.0  # by the NLU
TAGGED_IN_A_FRAGMENT = 1.0
TAGGED_IN_ROLE = 0.5
KNOWN_SHAPE = 1.5  # like a known value, but for its digits
LABELLED = 2.5  # by a word such as `màu`, times how reliable that word is
HAS_UNIT = 2.0
KNOWN_FIRST_WORD = 1.5
LIKE_CAPITALS = 0.5
UNLIKE = -3.0  # digits where the slot's values have none, or the reverse
BARE_NUMBER = 0.5  # for a slot that has numbers; any number is like any other
EACH_WORD = 0.05
ENOUGH = 2.5
LONGEST_VALUE = 5  # words, unless the NLU or the examples say otherwise

_NEVER_IN_A_VALUE = phrases("words.others", "words.questions", "words.question_endings")
_SELDOM_IN_A_VALUE = phrases("words.particles", "words.questions", "leaning.pointers", "leaning.pronouns")
_BESIDE_A_VALUE = phrases("words.particles", "words.persons", "words.links", "leaning.pointers", "leaning.pronouns")


class Found(NamedTuple):
    slot: str
    run: Run
    phrase: Run  # with its lead and unit
    text: str
    value: Any
    score: float


class Finder:
    """`tagged` are the NLU's entities, and `skipped` words are in no value."""

    def __init__(self, words: Words, tagged: Sequence[Slot], knowledge: Knowledge, skipped: set[int]) -> None:
        self._words = words
        self._knowledge = knowledge
        self._skipped = skipped
        self._grammar = _NEVER_IN_A_VALUE.numbers_in(words) | _BESIDE_A_VALUE.numbers_in(words)
        self._tagged: dict[Run, Slot] = {}
        for slot in tagged:
            if not marks_a_request(slot):
                run = self._trimmed(words.between(slot.start, slot.end), knowledge.profile(slot_name(slot)))
                if run.start < run.end:
                    self._tagged.setdefault(run, slot)

    def in_request(self, intent: str) -> list[Found]:
        """What the NLU missed is added only for a slot that the intent takes."""
        candidates = []
        for profile in self._knowledge.profiles.values():
            entity, _ = entity_and_role(profile.slot)
            runs = {run for run, slot in self._tagged.items() if slot.entity == entity}
            is_taken = self._knowledge.bot.has_examples and self._knowledge.share(intent, profile.slot)
            if is_taken:
                runs = self._whole_values({*self._tagged, *self._evident_runs(profile)}, profile)
            elif not self._knowledge.bot.has_examples:
                runs = {run for run in runs if slot_name(self._tagged[run]) == profile.slot}
            candidates += [self._scored(run, profile, TAGGED) for run in runs]
        if not self._knowledge.bot.has_examples:
            return _best_apart(candidates)
        values = _best_apart([found for found in candidates if found.score >= ENOUGH])
        return [found for found in values if not _is_outdone(found, values)]

    def in_fragment(self, expected: Mapping[str, float], *, may_guess: bool) -> list[Found]:
        """`expected` adds to each slot's score. With `may_guess`, words that nothing marks as a value are tried too."""
        guesses = list(self._guesses()) if may_guess else []
        candidates = []
        for profile in self._knowledge.profiles.values():
            for run in self._whole_values({*self._tagged, *self._evident_runs(profile), *guesses}, profile):
                found = self._scored(run, profile, TAGGED_IN_A_FRAGMENT, is_guess=run in guesses)
                candidates.append(found._replace(score=found.score + expected.get(profile.slot, 0.0)))
        return _best_apart([found for found in candidates if found.score >= ENOUGH or self._is_tagged(found)])

    def _whole_values(self, runs: set[Run], profile: Profile) -> set[Run]:
        """Without the `2 triệu` of `2 triệu rưỡi`."""
        wholes = [run for run in runs if profile.fits_pattern(self._words, run)]
        return {run for run in runs if not any(whole != run and whole.holds(run) for whole in wholes)}

    def _is_tagged(self, found: Found) -> bool:
        slot = self._tagged.get(found.run)
        return slot is not None and slot_name(slot) == found.slot and not self._knowledge.bot.has_examples

    def _trimmed(self, run: Run, profile: Profile) -> Run:
        """An NLU's entity, without the cues and grammar words that it has swallowed."""
        words = self._words
        is_evident = profile.values.matches(words, run) or profile.fits_pattern(words, run)
        if is_evident and self._skipped.isdisjoint(run.numbers()):
            return run
        if profile.name_at(words, run.start) == run:
            return Run(run.start, run.start)
        # With no examples to go by, `anh` or `không` may well be a value.
        is_trusted = not self._knowledge.bot.has_examples and not _SELDOM_IN_A_VALUE.are_in(words, run)
        grammar = set() if is_trusted and self._skipped.isdisjoint(run.numbers()) else self._grammar
        strays = self._skipped | {number for number in grammar if not self._is_capitalised(number)}
        start, end = run
        while start < end and start in strays:
            start += 1
        while start < end and end - 1 in strays:
            end -= 1
        return Run(start, end)

    def _evident_runs(self, profile: Profile) -> Iterator[Run]:
        words = self._words
        for start in range(len(words)):
            if start in self._skipped:
                continue
            known = profile.values.at(words, start)
            if known and self._skipped.isdisjoint(known.numbers()):
                yield self._with_unknown_words(known, profile)
                yield known
            elif self._is_unknown(start) and profile.lead(words, start)[1]:
                yield self._with_unknown_words(Run(start, start + 1), profile)
            elif words.plain[start] in profile.first_words and self._is_unknown(start + 1):
                yield self._with_unknown_words(Run(start, start + 2), profile)
            if profile.patterns or profile.shapes:
                yield from filter(lambda run: self._has_form(run, profile), self._runs_from(start))

    def _runs_from(self, start: int) -> Iterator[Run]:
        clause = self._words.clause_of(start)
        for end in range(start + 1, min(start + LONGEST_VALUE, clause.end) + 1):
            if end - 1 in self._skipped:
                return
            yield Run(start, end)

    def _has_form(self, run: Run, profile: Profile) -> bool:
        return (
            profile.fits_pattern(self._words, run) or shape_of(self._words.plain[run.start : run.end]) in profile.shapes
        )

    def _is_unknown(self, number: int) -> bool:
        """Whether a word is of no use that we know, and so may belong to a new value."""
        words = self._words
        if number >= len(words) or number in self._skipped or not self._knowledge.bot.has_examples:
            return False
        if words.is_name(number):
            return True
        return number not in self._grammar and not self._knowledge.is_frame_word(words, number)

    def _with_unknown_words(self, run: Run, profile: Profile) -> Run:
        """`xanh` grows into `xanh lá`."""
        end = run.end
        if profile.is_verbal and not profile.patterns:
            while end - run.start < LONGEST_VALUE and self._is_unknown(end) and not self._starts_a_value(end):
                if not self._words.is_unbroken(Run(run.start, end + 1)):
                    break
                end += 1
        return Run(run.start, end)

    def _starts_a_value(self, number: int) -> bool:
        if has_digit(self._words.plain[number : number + 1]):
            return True
        for profile in self._knowledge.profiles.values():
            if profile.values.at(self._words, number) or profile.name_at(self._words, number):
                return True
            if any(profile.fits_pattern(self._words, run) for run in self._runs_from(number)):
                return True
        return False

    def _guesses(self) -> Iterator[Run]:
        """Each stretch between cues and grammar words, with and without a label."""
        words = self._words
        stops = self._skipped | {number for number in self._grammar if not self._is_capitalised(number)}
        start = 0
        for end in range(1, len(words) + 1):
            if end - 1 in stops:
                start = end
            elif end == len(words) or end in stops or not words.is_unbroken(Run(start, end + 1)):
                yield from filter(self._may_be_a_value, self._without_labels(Run(start, end)))
                start = end

    def _without_labels(self, run: Run) -> set[Run]:
        starts = {run.start}
        for profile in self._knowledge.profiles.values():
            for start in range(run.start + 1, run.end):
                lead, reliability = profile.lead(self._words, start)
                if reliability and lead.start <= run.start:
                    starts.add(start)
        return {Run(start, run.end) for start in starts}

    def _may_be_a_value(self, run: Run) -> bool:
        words = self._words
        if run.end - run.start > LONGEST_VALUE or phrases("words.topics").at(words, run.start):
            return False
        is_frame = all(self._knowledge.is_frame_word(words, number) for number in run.numbers())
        return self._is_capitalised(run.start) or not is_frame

    def _is_capitalised(self, number: int) -> bool:
        """Such as the `Anh` of `bảng Anh`. A first word may have a capital for no reason."""
        words = self._words
        opens_a_name = (
            number + 1 < len(words) and words.is_name(number + 1) and words.text[words.starts[number]].isupper()
        )
        return words.is_name(number) or opens_a_name

    def _scored(self, run: Run, profile: Profile, tagged_weight: float, *, is_guess: bool = False) -> Found:
        words = self._words
        plain = words.plain[run.start : run.end]
        lead, reliability = profile.lead(words, run.start)
        unit = profile.unit(words, run.end)
        value = profile.meaning_of(words, run)
        score = LABELLED * reliability + EACH_WORD * len(plain) + self._likeness(run, profile)
        if unit.start < unit.end:
            score += HAS_UNIT
        entity, role = entity_and_role(profile.slot)
        inside = [tagged_run for tagged_run in self._tagged if run.holds(tagged_run)]
        if len(inside) == 1:
            tagged_run = inside[0]
            tagged = self._tagged[tagged_run]
            is_grown = is_guess or run == self._with_unknown_words(tagged_run, profile)
            if tagged.entity == entity and (run == tagged_run or is_grown):
                score += tagged_weight + (TAGGED_IN_ROLE if tagged.role == role else 0.0)
                if run == tagged_run and tagged.value is not None:
                    value = tagged.value
        text = words.said(run)
        return Found(profile.slot, run, Run(lead.start, unit.end), text, text if value is None else value, score)

    def _likeness(self, run: Run, profile: Profile) -> float:
        """How much these words look like the slot's values, wherever they stand."""
        words = self._words
        plain = words.plain[run.start : run.end]
        known = profile.values.at(words, run.start)
        is_known = known is not None and run in (known, self._with_unknown_words(known, profile))
        fits_pattern = profile.fits_pattern(words, run)
        if len(plain) == 1 and plain[0].isdigit():
            fits = fits_pattern or shape_of(plain) in profile.shapes
            return BARE_NUMBER if fits or any("0" in shape.split() for shape in profile.shapes) else UNLIKE / 2
        if is_known or fits_pattern:
            return KNOWN_VALUE
        if shape_of(plain) in profile.shapes:
            return KNOWN_SHAPE
        if profile.is_verbal if has_digit(plain) else profile.is_numeric:
            return UNLIKE
        if profile.patterns and profile.is_settled:
            return UNLIKE / 2
        score = KNOWN_FIRST_WORD if plain[0] in profile.first_words and len(plain) > 1 else 0.0
        if profile.is_capitalised == words.said(run)[0].isupper():
            score += LIKE_CAPITALS
        return score


def _is_outdone(found: Found, values: list[Found]) -> bool:
    """A doubtful second value for a slot is more likely no value."""
    return any(other.slot == found.slot and other.score - found.score > ENOUGH for other in values)


def _best_apart(candidates: list[Found]) -> list[Found]:
    """The best values that do not overlap, in the order said."""
    chosen: list[Found] = []
    for found in sorted(candidates, key=lambda found: (-found.score, found.run, found.slot)):
        if not any(found.run.overlaps(other.phrase) or found.phrase.overlaps(other.run) for other in chosen):
            chosen.append(found)
    return sorted(chosen, key=lambda found: found.run)

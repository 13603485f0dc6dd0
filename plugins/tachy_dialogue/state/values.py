"""Find the values in a query. The NLU's entities are one kind of evidence; on a fragment they are seldom enough."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tachy import Slot
from tachy_dialogue.language import phrases
from tachy_dialogue.state.candidates import Candidates
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.profiles import Profile, has_digit
from tachy_dialogue.state.schema import entity_and_role, marks_a_request, shape_of, slot_name
from tachy_dialogue.words import Run, Words

# What each sign adds to the score of some words as the value of a slot.
KNOWN_VALUE = 3.0  # or one that fits the pattern of its kind, such as a date
TAGGED = 3.0  # by the NLU
TAGGED_IN_A_FRAGMENT = 1.0
TAGGED_IN_ROLE = 0.5  # not for a bare value, whose role the NLU can only guess
KNOWN_SHAPE = 1.5  # like a known value, but for its digits
LABELLED = 2.5  # by a word such as `màu`, times how reliable that word is
HAS_UNIT = 2.0
KNOWN_FIRST_WORD = 1.5
LIKE_CAPITALS = 0.5
UNLIKE = -3.0  # digits where the slot's values have none, or the reverse
BARE_NUMBER = 0.5  # for a slot that has numbers; any number is like any other
EACH_WORD = 0.05
ENOUGH = 2.5
LONGEST_SEARCHED = 60  # words; in a longer request only the NLU's entities are read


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
        self._candidates = Candidates(words, knowledge, skipped)
        self._tagged: dict[Run, Slot] = {}
        for slot in tagged:
            if not marks_a_request(slot):
                run = self._candidates.trimmed(words.between(slot.start, slot.end), knowledge.profile(slot_name(slot)))
                if run.start < run.end:
                    self._tagged.setdefault(run, slot)

    def in_request(self, intent: str) -> list[Found]:
        """What the NLU missed is added only for a slot that the intent takes."""
        candidates = []
        for profile in self._knowledge.profiles.values():
            entity, _ = entity_and_role(profile.slot)
            runs = {run for run, slot in self._tagged.items() if slot.entity == entity}
            is_taken = self._knowledge.bot.has_examples and self._knowledge.share(intent, profile.slot)
            if is_taken and len(self._words) <= LONGEST_SEARCHED:
                runs = self._candidates.whole_ones({*self._tagged, *self._candidates.evident(profile)}, profile)
            elif not self._knowledge.bot.has_examples:
                runs = {run for run in runs if slot_name(self._tagged[run]) == profile.slot}
            candidates += [self._scored(run, profile, TAGGED) for run in runs]
        if not self._knowledge.bot.has_examples:
            return _best_apart(candidates)
        values = _best_apart([found for found in candidates if found.score >= ENOUGH])
        values = self._with_retractions(values)
        return [found for found in values if not _is_outdone(found, values)]

    def _with_retractions(self, values: list[Found]) -> list[Found]:
        """In `đi Huế, à không, Vinh`, the second value takes the place of the first."""
        kept: list[Found] = []
        for found in values:
            opening = phrases("correcting.openings").before(self._words, found.phrase.start)
            is_same_entity = bool(kept) and entity_and_role(kept[-1].slot)[0] == entity_and_role(found.slot)[0]
            if opening and is_same_entity and (found.phrase.start == found.run.start or kept[-1].slot == found.slot):
                found = found._replace(slot=kept.pop().slot)
            kept.append(found)
        return kept

    def in_fragment(self, expected: Mapping[str, float], *, may_guess: bool) -> list[Found]:
        """`expected` adds to each slot's score. With `may_guess`, words that nothing marks as a value are tried too."""
        guesses = list(self._candidates.guesses()) if may_guess else []
        candidates = []
        for profile in self._knowledge.profiles.values():
            runs = {*self._tagged, *self._candidates.evident(profile), *guesses}
            for run in self._candidates.whole_ones(runs, profile):
                found = self._scored(run, profile, TAGGED_IN_A_FRAGMENT, is_guess=run in guesses)
                candidates.append(found._replace(score=found.score + expected.get(profile.slot, 0.0)))
        return _best_apart([found for found in candidates if found.score >= ENOUGH or self._is_tagged(found)])

    def _is_tagged(self, found: Found) -> bool:
        slot = self._tagged.get(found.run)
        return slot is not None and slot_name(slot) == found.slot and not self._knowledge.bot.has_examples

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
            is_grown = is_guess or run == self._candidates.grown(tagged_run, profile)
            if tagged.entity == entity and (run == tagged_run or is_grown):
                score += tagged_weight
                if tagged.role == role and (tagged_weight == TAGGED or lead.start < lead.end):
                    score += TAGGED_IN_ROLE
                if run == tagged_run and tagged.value is not None:
                    value = tagged.value
        text = words.said(run)
        return Found(profile.slot, run, Run(lead.start, unit.end), text, text if value is None else value, score)

    def _likeness(self, run: Run, profile: Profile) -> float:
        """How much these words look like the slot's values, wherever they stand."""
        words = self._words
        plain = words.plain[run.start : run.end]
        known = profile.values.at(words, run.start)
        is_known = known is not None and run in (known, self._candidates.grown(known, profile))
        fits_pattern = profile.fits_pattern(words, run)
        if len(plain) == 1 and plain[0].isdigit():
            fits = fits_pattern or shape_of(plain) in profile.shapes
            return BARE_NUMBER if fits or any("0" in shape.split() for shape in profile.shapes) else UNLIKE / 2
        if is_known or fits_pattern:
            return KNOWN_VALUE
        if shape_of(plain) in profile.shapes:
            return KNOWN_SHAPE
        if (has_digit(plain) and profile.is_verbal) or (not has_digit(plain) and profile.is_numeric):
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

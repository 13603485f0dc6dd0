"""How to recognise one slot: from a schema, and from what its name says of its kind."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tachy_dialogue.language import KINDS, POLITE, Kind, name_as_words
from tachy_dialogue.state.schema import LONGEST_LABEL, SlotSchema, entity_and_role, shape_of
from tachy_dialogue.words import Phrases, Run, Words
from tachy_models.words import unaccent

RELIABLE = 0.3  # a word that is beside the slot's values less often than this is no label
NAMED = 1.0  # the reliability of a word that is the name of a slot
MOSTLY = 0.8


@lru_cache(maxsize=1000)
def kinds_of(slot: str) -> list[Kind]:
    name = name_as_words(slot)
    return [kind for kind in KINDS if kind.names.are_in(name)]


@lru_cache(maxsize=1000)
def _own_name(slot: str) -> Phrases:
    entity, _ = entity_and_role(slot)
    return Phrases([name_as_words(entity).text])


def has_digit(plain_words: Iterable[str]) -> bool:
    return any(letter.isdigit() for word in plain_words for letter in word)


class Profile:
    """`names` are the owner's own words for the slot. `kind` is for a slot whose name does not tell it."""

    def __init__(self, slot: str, schema: SlotSchema, names: Iterable[str] = (), kind: Kind | None = None) -> None:
        self.slot = slot
        self.kinds = kinds_of(slot) or ([kind] if kind else [])
        self.names = [Phrases(names), _own_name(slot), *(kind.words for kind in self.kinds)]
        self._sure_leads = [*self.names, *(kind.leads for kind in self.kinds)]
        self.values = Phrases(schema.values)
        self._leads = _by_plain_spelling(schema.leads)
        self._units = _by_plain_spelling(schema.units)
        spelled = {tuple(Words(text).plain): value for text, value in schema.values.items()}
        spelled.pop((), None)
        self._meanings = spelled
        self.first_words = {plain[0] for plain in spelled if len(plain) > 1 and not has_digit(plain[:1])}
        self.shapes = {shape_of(plain) for plain in spelled if has_digit(plain)}
        self.is_numeric = _is_mostly([has_digit(plain) for plain in spelled])
        self.is_verbal = _is_mostly([not has_digit(plain) for plain in spelled])
        self.is_capitalised = _is_mostly([text[:1].isupper() for text in schema.values])
        self.is_settled = len(spelled) > 1
        self.is_counted = not spelled or _is_mostly([plain[-1].isdigit() for plain in spelled])
        self.patterns = [kind.pattern for kind in self.kinds if kind.pattern]

    def meaning_of(self, words: Words, run: Run) -> Any:
        """The value that a synonym stands for, or None."""
        return self._meanings.get(tuple(words.plain[run.start : run.end]))

    def fits_pattern(self, words: Words, run: Run) -> bool:
        plain = " ".join(words.plain[run.start : run.end])
        return any(pattern.fullmatch(plain) for pattern in self.patterns)

    def name_at(self, words: Words, start: int) -> Run | None:
        return _longest(names.at(words, start) for names in self.names)

    def lead(self, words: Words, end: int) -> tuple[Run, float]:
        """The label that stops before this word, and how surely it tells of this slot."""
        if 0 < end < len(words) and not words.is_unbroken(Run(end - 1, end + 1)):
            return Run(end, end), 0.0
        named = _longest(leads.before(words, end) for leads in self._sure_leads)
        if named:
            return named, NAMED
        runs = [Run(start, end) for start in range(end - 1, end - LONGEST_LABEL - 1, -1) if start >= 0]
        best = (Run(end, end), 0.0)
        for run in runs:
            reliability = _reliability(self._leads, words, run)
            if reliability < max(best[1], RELIABLE):
                break
            best = (run, reliability)
        return best

    def is_unit(self, words: Words, run: Run) -> bool:
        if POLITE.matches(words, run) or not self.is_counted:
            return False
        is_usual = any(kind.units.matches(words, run) for kind in self.kinds)
        return is_usual or _reliability(self._units, words, run) >= RELIABLE

    def unit(self, words: Words, start: int) -> Run:
        """The unit that starts with this word, or an empty run. Only a number has one."""
        run = Run(start, start + 1)
        if 0 < start < len(words) and words.plain[start - 1].isdigit() and self.is_unit(words, run):
            return run
        return Run(start, start)


def _by_plain_spelling(labels: dict[str, float]) -> dict[str, dict[str, float]]:
    spelled: dict[str, dict[str, float]] = {}
    for label, reliability in labels.items():
        spelled.setdefault(unaccent(label), {})[label] = reliability
    return spelled


def _reliability(labels: dict[str, dict[str, float]], words: Words, run: Run) -> float:
    spellings = labels.get(" ".join(words.plain[run.start : run.end]))
    if not spellings:
        return 0.0
    if words.is_unmarked:
        return max(spellings.values())
    return spellings.get(" ".join(words.keys[run.start : run.end]), 0.0)


def _longest(runs: Iterable[Run | None]) -> Run | None:
    return max(filter(None, runs), key=lambda run: run.end - run.start, default=None)


def _is_mostly(facts: list[bool]) -> bool:
    return bool(facts) and facts.count(True) >= MOSTLY * len(facts)

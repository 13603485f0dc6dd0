"""The ways to read each typed word."""

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import partial

import numpy as np

from tachy_models import ModelFolder
from tachy_models.memo import LONGEST_TOKEN, TokenMemo
from tachy_spelling import format_1
from tachy_spelling.candidates import Candidate, CandidateFinder
from tachy_spelling.lexicon import CLASSES, IMPOSSIBLE, Lexicon
from tachy_spelling.ngrams import Floats, Ngrams
from tachy_spelling.odd_words import OddWordFinder
from tachy_spelling.rows import NO_WORD, ROW, Readings, Rows, StoredReadings
from tachy_spelling.settings import Register
from tachy_spelling.short_forms import short_forms
from tachy_spelling.slips import familiarity
from tachy_spelling.styles import CAUSES, STYLES, Cause, cause_rates
from tachy_spelling.syllables import Syllable

MOST_READINGS = 48
READINGS_IN_A_PAIR = 4  # for each of its two words, besides the word as typed
COMMON_WORD = 3e-6  # a share of all text
LEAST_CAPITALISED = 0.002  # any word may turn up in a name
WRONG_MARK_IN_A_NAME = 0.2  # people take more care over names
MEANT_MISPLACED = 1e-4  # the chance that a tone on the wrong letter is meant to be there
_NO_EVIDENCE = np.zeros(STYLES + 1).tobytes()
_NO_EXPLANATION = Candidate("", 0.0, Cause.PLAIN)


class Role(IntEnum):
    """What a word is in its sentence. The later roles allow fewer changes."""

    ORDINARY = auto()
    SHOUTED = auto()  # in a sentence that is all capitals
    CAPITALISED = auto()  # one word alone, which may be a name or only the start of a title
    PROPER_NOUN = auto()
    PERSON = auto()
    MIXED_CASE = auto()
    LOCKED = auto()


_KEYSTROKES = {Cause.MISPLACED, Cause.TELEX, Cause.VNI}
_CAUSES_IN_NAMES = {
    Role.CAPITALISED: _KEYSTROKES | {Cause.STRIPPED},
    Role.PROPER_NOUN: _KEYSTROKES | {Cause.STRIPPED},
    Role.PERSON: _KEYSTROKES,
}


def open_tables(folder: ModelFolder) -> tuple[Lexicon, Ngrams, StoredReadings | None]:
    if folder.format == 1:
        return format_1.lexicon_of(folder), format_1.ngrams_of(folder), None
    lexicon = Lexicon(folder.json("lexicon.json"))
    return lexicon, Ngrams(folder.arrays("ngrams.npz")), StoredReadings(folder.arrays("readings.npz"))


class Reader:
    """Looks common words up among the stored readings, and searches for those of any other."""

    def __init__(
        self, lexicon: Lexicon, ngrams: Ngrams, stored: StoredReadings | None, register: Register = "customer"
    ) -> None:
        self.lexicon = lexicon
        self.ngrams = ngrams
        self.stored = stored
        self.rates = cause_rates()
        self.finder = CandidateFinder(lexicon.spellings, short_forms(register))
        self._odd_words = OddWordFinder(lexicon, ngrams, self.finder)
        self._best_rates = self.rates.max(0)
        self._capitals = np.array(lexicon.capitals).clip(min=LEAST_CAPITALISED)
        self._capitals[: len(CLASSES)] = 1
        # The stored readings are those of the default register.
        usual = short_forms("customer")
        chosen = short_forms(register)
        self._not_stored = {form for form in usual | chosen if usual.get(form) != chosen.get(form)}
        self.by_role = {role: TokenMemo(partial(self._read, role=role)) for role in Role}
        self.boundary = self.fixed("\n")
        self._number = self.fixed("0")

    @classmethod
    def open(cls, folder: ModelFolder, register: Register = "customer") -> "Reader":
        return cls(*open_tables(folder), register)

    def read(self, token: str, role: Role = Role.ORDINARY) -> Readings:
        return self.by_role[role][token]

    def fixed(self, text: str) -> Readings:
        """A word or phrase that has no other reading, and says nothing about the style of typing."""
        row = np.array((1, 0, 0, *_ends(self._ids_in(text)), Cause.PLAIN, Cause.PLAIN), ROW)
        return Readings(row.tobytes(), 1, _NO_EVIDENCE, [text], is_common=True)

    def read_pair(self, left: str, right: str, single: Candidate) -> Readings:
        """Two tokens that may be one word: a syllable with a stray space in it, or a word begun twice."""
        candidates = [
            Candidate(f"{first.text} {second.text}", first.chance * second.chance, max(first.cause, second.cause))
            for first in self._likeliest(left)
            for second in self._likeliest(right)
        ]
        return self.pack(*self.rows_of([*candidates, single]), f"{left} {right}")

    def search(self, token: str, *, slips: bool = True) -> tuple[Rows, list[str]]:
        """The token as typed, and its likeliest other readings."""
        word = token.lower()
        candidates = []
        if word[0].isalpha() and word.isalnum() and word not in self.lexicon.brands:
            candidates = self.finder.find(word, slips=slips)
        if candidates and slips:
            candidates += self._odd_words.find(word)
        elif not word.isascii():
            candidates += [odd for odd in self._odd_words.find(word) if odd.cause == Cause.TELEX]
        rows, texts = self.rows_of([self._as_typed(token), *candidates])
        rows["chance"][rows["cause"] == Cause.KEYBOARD] *= self.familiarity(word)
        if len(rows) <= MOST_READINGS:
            return rows, texts
        # The root gives rare words a chance, since their context may call for them.
        promise = self._best_chances(rows) * self.ngrams.unigram[rows["head"]] ** 0.5
        best = 1 + np.argsort(-promise[1:], kind="stable")[: MOST_READINGS - 1]
        return rows[[0, *np.sort(best)]], texts

    def familiarity(self, word: str) -> float:
        if word not in self.lexicon.spellings:
            return 1.0
        return familiarity(self.ngrams.unigram.item(self.lexicon.id_of(word)))

    def rows_of(self, candidates: Sequence[Candidate]) -> tuple[Rows, list[str]]:
        """One row for each distinct text, with its two strongest explanations."""
        best_rates = self._best_rates.tolist()
        by_text: dict[str, list[Candidate]] = {}
        for candidate in candidates:
            by_text.setdefault(candidate.text, []).append(candidate)
        rows = []
        for number, (text, explanations) in enumerate(by_text.items()):
            if len(explanations) > 1:
                explanations.sort(key=lambda candidate: -candidate.chance * best_rates[candidate.cause])
            first, second, *_ = *explanations, _NO_EXPLANATION
            ids = self._ids_in(text)
            inside = self.ngrams.along(ids) if len(ids) > 1 else 1.0
            rows.append((first.chance * inside, second.chance * inside, number, *_ends(ids), first.cause, second.cause))
        return np.array(rows, dtype=ROW), list(by_text)

    def pack(self, rows: Rows, texts: Sequence[str], token: str) -> Readings:
        """Add what the token says about the style of typing."""
        word = token.lower()
        frequencies = self.ngrams.unigram.take(rows["head"])
        by_cause = np.bincount(rows["cause"], rows["chance"] * frequencies, CAUSES)
        by_cause += np.bincount(rows["other_cause"], rows["other_chance"] * frequencies, CAUSES)
        by_style = np.append(self.rates.dot(by_cause), self.lexicon.english_probability(word))
        evidence = np.log(by_style + IMPOSSIBLE)
        as_written = frequencies.item(0) * rows["chance"].item(0) if word in self.lexicon.spellings else 0
        is_common = max(as_written, by_cause.item(Cause.STRIPPED)) > COMMON_WORD
        return Readings(rows.tobytes(), len(rows), evidence.tobytes(), texts, is_common)

    def _read(self, token: str, role: Role) -> Readings:
        if token[0].isdigit() or len(token) > LONGEST_TOKEN:
            return self._number
        if role is Role.LOCKED or not token[0].isalpha():
            return self.fixed(token)
        if role is Role.MIXED_CASE:
            return self._read_mixed_case(token)
        word = token.lower()
        stored = self.stored.get(word) if self.stored and word not in self._not_stored else None
        if stored and role is Role.ORDINARY and (token == word or stored.is_common):
            return stored
        texts: Sequence[str]
        if stored:
            rows = stored.array().copy()
            texts = stored.texts
            rows["head"][0] = rows["tail"][0] = self.lexicon.id_of(token)  # a capital makes a foreign word a name
        else:
            rows, texts = self.search(token, slips=role <= Role.SHOUTED)
        if role is Role.SHOUTED:
            # `KO` is `KHÔNG`, but `SĐT` is an acronym.
            is_acronym = (rows["before_tail"] != NO_WORD) & (rows["cause"] == Cause.TEENCODE)
            return self.fixed(token) if is_acronym.any() else self.pack(rows, texts, token)
        if role is Role.ORDINARY:
            return self.pack(rows, texts, token)
        readings = self.pack(self._for_name(rows, word, role), texts, token)._replace(is_name=True)
        # People leave the marks off a name whatever their style.
        return readings._replace(evidence=_NO_EVIDENCE, is_common=True) if role is Role.PERSON else readings

    def _read_mixed_case(self, token: str) -> Readings:
        candidates = list(self.finder.find_in_mixed_case(token))
        if not candidates:
            return self.fixed(token)
        rows, texts = self.rows_of([self._as_typed(token), *candidates])
        return Readings(rows.tobytes(), len(rows), _NO_EVIDENCE, texts, is_common=True)

    def _for_name(self, rows: Rows, word: str, role: Role) -> Rows:
        """A name's letters are never changed, and each reading must be a word that takes a capital."""
        allowed = _CAUSES_IN_NAMES[role]
        is_unknown = word not in self.lexicon.spellings and word not in self.lexicon.foreign
        if not word.isascii() and (is_unknown or role is Role.CAPITALISED):
            allowed = allowed | {Cause.MARKS, Cause.TONELESS}
        is_kept = [True, *(cause in allowed for cause in rows["cause"][1:].tolist())]
        rows = rows.compress(is_kept)
        capitals = self._capitals.take(rows["head"])
        rows["chance"] *= capitals
        rows["other_chance"] *= np.where(rows["other_cause"] == Cause.MARKS, capitals * WRONG_MARK_IN_A_NAME, 0)
        return rows

    def _as_typed(self, token: str) -> Candidate:
        word = token.lower()
        if token[0].isalpha() and self.lexicon.id_of(token) < len(CLASSES):
            chance = self.lexicon.share_of_class(word)
        elif Syllable.parse(word).is_misplaced_in(word):
            chance = MEANT_MISPLACED
        else:
            chance = 1.0
        has_marks = token.isalpha() and not token.isascii()
        return Candidate(token, chance, Cause.KEPT if has_marks else Cause.PLAIN)

    def _likeliest(self, token: str) -> list[Candidate]:
        """The token as typed, and the single words that it most often stands for."""
        readings = self.read(token)
        rows = readings.array()
        prior = self._best_chances(rows) * self.ngrams.unigram[rows["head"]]
        best = 1 + np.argsort(-prior[1:], kind="stable")[:READINGS_IN_A_PAIR]
        words = [at for at in best if rows["before_tail"][at] == NO_WORD]
        others = [Candidate(readings.text(at), rows["chance"][at], rows["cause"][at]) for at in words]
        return [self._as_typed(token), *others]

    def _ids_in(self, text: str) -> list[int]:
        return list(map(self.lexicon.id_of, text.split(" ")))

    def _best_chances(self, rows: Rows) -> Floats:
        """Each reading's chance in the style that suits it best."""
        chances: Floats = rows["chance"] * self._best_rates[rows["cause"]]
        return chances


def _ends(ids: list[int]) -> tuple[int, int, int]:
    """A row's `head`, `tail` and `before_tail`."""
    return ids[0], ids[-1], ids[-2] if len(ids) > 1 else NO_WORD

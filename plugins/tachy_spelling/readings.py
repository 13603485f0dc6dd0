"""The ways to read each typed word, as arrays that the decoder can join and score at once."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from functools import lru_cache, partial
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_models import ModelFolder
from tachy_models.memo import LONGEST_TOKEN, TokenMemo
from tachy_models.words import is_word
from tachy_spelling.candidates import Candidate, CandidateFinder
from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.ngrams import Ngrams
from tachy_spelling.slips import KEYS, habit
from tachy_spelling.styles import STYLES, Source, class_rates

Rows = NDArray[np.void]
# A reading is one word or a phrase: its first and last word, and the one before the last (-1 for a
# single word). It has up to two explanations, each a class and a chance. `text` indexes a list of texts.
ROW = np.dtype(
    [
        ("chance", "<f4"),
        ("other_chance", "<f4"),
        ("text", "<i4"),
        ("head", "<i2"),
        ("tail", "<i2"),
        ("before_tail", "<i2"),
        ("source", "u1"),
        ("other_source", "u1"),
    ]
)
MOST_READINGS = 48
COMMON_WORD = 3e-6
CACHED_WORDS = 20_000
_NO_EVIDENCE = np.zeros(STYLES + 1).tobytes()


class Latitude(IntEnum):
    """How much a word may be changed."""

    FREE = auto()
    CAPITALISED = auto()  # one word alone, which may be a name or only the start of a title
    PROPER_NOUN = auto()
    PERSON = auto()
    MIXED_CASE = auto()
    LOCKED = auto()


_KEYSTROKES = [Source.MISPLACED, Source.TELEX, Source.VNI]
_ALLOWED = {
    Latitude.CAPITALISED: [*_KEYSTROKES, Source.STRIPPED, Source.VOCABULARY],
    Latitude.PROPER_NOUN: [*_KEYSTROKES, Source.STRIPPED, Source.VOCABULARY],
    Latitude.PERSON: _KEYSTROKES,
}


class Readings(NamedTuple):
    """`rows` holds ROW records, the first being the word as typed. `evidence` holds each style's log-likelihood."""

    rows: bytes
    size: int
    evidence: bytes
    texts: Sequence[str]
    is_common: bool
    is_name: bool = False

    def array(self) -> Rows:
        return np.frombuffer(self.rows, ROW)

    def text(self, index: int) -> str:
        return self.texts[int(self.array()["text"][index])]


class Reader:
    """Looks common words up in `table`, which holds what `search` gave when the model was built."""

    def __init__(self, lexicon: Lexicon, ngrams: Ngrams, table: Mapping[str, NDArray[Any]] | None) -> None:
        self.lexicon, self.ngrams, self.rates = lexicon, ngrams, class_rates()
        self.finder = CandidateFinder(lexicon.spellings)
        self._best_rates = self.rates.max(0)
        self._best_rate: list[float] = self._best_rates.tolist()
        self._capitals = np.array(lexicon.capitals).clip(min=0.002)
        self._capitals[: len(CLASSES)] = 1
        self._id_of = lru_cache(CACHED_WORDS)(lexicon.id_of)
        self._memos = {latitude: TokenMemo(partial(self._read, latitude=latitude)) for latitude in Latitude}
        self._listed: dict[str, int] = {}
        if table:
            self._texts = table["texts"].tobytes().decode().split("\n")
            self._rows, self._evidence = table["rows"].tobytes(), table["evidence"].astype(np.float64)
            self._starts, self._is_common = table["starts"].tolist(), table["is_common"].tolist()
            self._listed = dict(zip(self._texts, range(len(self._is_common)), strict=False))
        self.boundary, self._number = self._locked("\n"), self._locked("0")

    @classmethod
    def open(cls, folder: ModelFolder) -> "Reader":
        lexicon, ngrams = Lexicon(folder.json("lexicon.json")), Ngrams(folder.arrays("ngrams.npz"))
        return cls(lexicon, ngrams, folder.arrays("readings.npz"))

    def read(self, token: str, latitude: Latitude = Latitude.FREE) -> Readings:
        return self._memos[latitude][token]

    def read_all(self, tokens: Sequence[str], latitudes: Sequence[Latitude]) -> list[Readings]:
        return list(map(getitem, map(self._memos.__getitem__, latitudes), tokens))

    def search(self, token: str, *, slips: bool = True) -> tuple[Rows, list[str]]:
        """The token as typed, and its likeliest other readings."""
        word = token.lower()
        candidates = self.finder.find(word, slips=slips) if word[0].isalpha() and word.isalnum() else []
        rows, texts = self.rows_of([self._as_typed(token), *candidates])
        if (habit := self.habit(word)) != 1:
            rows["chance"][rows["source"] == Source.KEYBOARD] *= habit
        if len(rows) <= MOST_READINGS:
            return rows, texts
        promise = rows["chance"] * self._best_rates[rows["source"]] * self.ngrams.unigram[rows["head"]] ** 0.5
        best = 1 + np.sort(np.argsort(-promise[1:], kind="stable")[: MOST_READINGS - 1])
        return rows[[0, *best]], texts

    def habit(self, word: str) -> float:
        return habit(self.ngrams.unigram[self._id_of(word)]) if word in self.lexicon.spellings else 1.0

    def rows_of(self, candidates: Sequence[Candidate]) -> tuple[Rows, list[str]]:
        """One row for each distinct text, with its two strongest explanations."""
        by_text: dict[str, list[Candidate]] = {}
        for candidate in candidates:
            by_text.setdefault(candidate.text, []).append(candidate)
        rows = []
        for number, (text, explanations) in enumerate(by_text.items()):
            explanations.sort(key=lambda one: -one.chance * self._best_rate[one.source])
            first, second = [*explanations, Candidate(text, 0.0, Source.PLAIN)][:2]
            ids = [self._id_of(word) for word in text.split(" ")]
            inner = self.ngrams.along(ids) if len(ids) > 1 else 1.0
            words = (ids[0], ids[-1], ids[-2] if len(ids) > 1 else -1)
            rows.append((first.chance * inner, second.chance * inner, number, *words, first.source, second.source))
        return np.array(rows, dtype=ROW), list(by_text)

    def read_pair(self, left: str, right: str) -> Readings:
        """Two tokens that may be one syllable with a stray space in it."""
        candidates = [
            Candidate(f"{a.text} {b.text}", a.chance * b.chance, max(a.source, b.source))
            for a in self._likeliest(left)
            for b in self._likeliest(right)
        ]
        candidates.append(Candidate((left + right).lower(), KEYS["space_added"], Source.SPACING))
        return self.pack(*self.rows_of(candidates), f"{left} {right}")

    def pack(self, rows: Rows, texts: Sequence[str], token: str, *, informative: bool = True) -> Readings:
        if not informative:
            return Readings(rows.tobytes(), len(rows), _NO_EVIDENCE, texts, is_common=True)
        word, unigram = token.lower(), self.ngrams.unigram.take(rows["head"])
        mass = np.bincount(rows["source"], rows["chance"] * unigram, self.rates.shape[1])
        mass += np.bincount(rows["other_source"], rows["other_chance"] * unigram, len(mass))
        evidence = np.log(np.array([*self.rates.dot(mass).tolist(), self.lexicon.english_probability(word)]) + 1e-12)
        is_common = word in self.lexicon.spellings and unigram.item(0) * rows.item(0)[0] > COMMON_WORD
        return Readings(rows.tobytes(), len(rows), evidence.tobytes(), texts, is_common)

    def _likeliest(self, token: str) -> list[Candidate]:
        readings = self.read(token)
        rows = readings.array()
        prior = rows["chance"] * self._best_rates[rows["source"]] * self.ngrams.unigram[rows["head"]]
        others = [at for at in (1 + np.argsort(-prior[1:], kind="stable")[:4]) if rows["before_tail"][at] < 0]
        return [self._as_typed(token)] + [
            Candidate(readings.text(at), rows["chance"][at], rows["source"][at]) for at in others
        ]

    def _as_typed(self, token: str) -> Candidate:
        is_class = is_word(token) and token[0].isalpha() and self._id_of(token) < len(CLASSES)
        chance = self.lexicon.share_of_class(token.lower()) if is_class else 1.0
        return Candidate(token, chance, Source.PLAIN if token.isascii() or not token.isalpha() else Source.KEPT)

    def _read(self, token: str, latitude: Latitude) -> Readings:
        if token[0].isdigit() or len(token) > LONGEST_TOKEN:
            return self._number
        if latitude is Latitude.MIXED_CASE and (candidates := list(self.finder.find_in_mixed_case(token))):
            return self.pack(*self.rows_of([self._as_typed(token), *candidates]), token, informative=False)
        if latitude >= Latitude.MIXED_CASE or not token[0].isalpha():
            return self._locked(token)
        texts: Sequence[str]
        if (word := token.lower()) in self._listed:
            listed = self._look_up(word)
            if latitude is Latitude.FREE and (token == word or listed.is_common):
                return listed
            rows, texts = listed.array().copy(), listed.texts
            if rows["head"][0] < len(CLASSES):
                rows["head"][0] = rows["tail"][0] = self._id_of(token)
        else:
            rows, texts = self.search(token, slips=latitude is Latitude.FREE)
        if latitude is Latitude.FREE:
            return self.pack(rows, texts, token)
        rows = self._for_name(rows, word, latitude)
        return self.pack(rows, texts, token, informative=latitude is not Latitude.PERSON)._replace(is_name=True)

    def _locked(self, token: str) -> Readings:
        return self.pack(*self.rows_of([Candidate(token, 1.0, Source.PLAIN)]), token, informative=False)

    def _look_up(self, word: str) -> Readings:
        number = self._listed[word]
        start, end = self._starts[number : number + 2]
        rows, evidence = self._rows[start * ROW.itemsize : end * ROW.itemsize], self._evidence[number].tobytes()
        return Readings(rows, end - start, evidence, self._texts, self._is_common[number])

    def _for_name(self, rows: Rows, word: str, latitude: Latitude) -> Rows:
        """A name's letters are never changed, and each reading must be a word that takes a capital."""
        allowed = _ALLOWED[latitude]
        is_unknown = word not in self.lexicon.spellings and word not in self.lexicon.foreign
        if not word.isascii() and (is_unknown or latitude is Latitude.CAPITALISED):
            allowed = [*allowed, Source.MARKS]
        keep = [source in allowed for source in rows["source"].tolist()]
        keep[0] = True
        rows = rows.compress(keep)
        capitals = self._capitals.take(rows["head"])
        rows["chance"] *= capitals
        rows["other_chance"] *= capitals * (rows["other_source"] == Source.MARKS) * 0.2
        return rows

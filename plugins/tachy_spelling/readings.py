"""The ways to read each typed word, as arrays that the decoder can join and score at once."""

import math
from array import array
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_models import ModelFolder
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
CACHED_LENGTH = 40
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
        self._id_of = lru_cache(CACHED_WORDS)(lexicon.id_of)
        self._cached = lru_cache(CACHED_WORDS)(self._read)
        self._listed: dict[str, tuple[int, int]] = {}
        if table:
            self._texts, self._rows = table["texts"].tobytes().decode().split("\n"), table["rows"]
            starts = table["starts"].tolist()
            self._listed = dict(zip(self._texts, pairwise(starts), strict=False))

    @classmethod
    def open(cls, folder: ModelFolder) -> "Reader":
        lexicon, ngrams = Lexicon(folder.json("lexicon.json")), Ngrams(folder.arrays("ngrams.npz"))
        return cls(lexicon, ngrams, folder.arrays("readings.npz"))

    def read(self, token: str, latitude: Latitude = Latitude.FREE) -> Readings:
        """All numbers read alike, so that they do not push the words out of the cache."""
        if token[0].isdigit() or len(token) > CACHED_LENGTH:
            return self._cached("0", Latitude.LOCKED)
        return self._cached(token, latitude)

    def search(self, token: str, *, slips: bool = True) -> tuple[Rows, list[str]]:
        """The token as typed, and its likeliest other readings."""
        word = token.lower()
        candidates = self.finder.find(word, slips=slips) if word[0].isalpha() and word.isalnum() else []
        rows, texts = self.rows_of([self._as_typed(token), *candidates])
        rows["chance"][rows["source"] == Source.KEYBOARD] *= self.habit(word)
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
        likelihoods = [*(self.rates @ mass).tolist(), self.lexicon.english_probability(word)]
        evidence = array("d", [math.log(likelihood + 1e-12) for likelihood in likelihoods])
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
        if latitude is Latitude.MIXED_CASE and (candidates := list(self.finder.find_in_mixed_case(token))):
            return self.pack(*self.rows_of([self._as_typed(token), *candidates]), token, informative=False)
        if latitude >= Latitude.MIXED_CASE or not token[0].isalpha():
            return self.pack(*self.rows_of([Candidate(token, 1.0, Source.PLAIN)]), token, informative=False)
        texts: Sequence[str]
        if (word := token.lower()) in self._listed:
            rows, texts = self._rows[slice(*self._listed[word])], self._texts
            if token != word and rows["head"][0] < len(CLASSES):
                rows = rows.copy()
                rows["head"][0] = rows["tail"][0] = self._id_of(token)
        else:
            rows, texts = self.search(token, slips=latitude is Latitude.FREE)
        if latitude is Latitude.FREE:
            return self.pack(rows, texts, token)
        rows = self._for_name(rows, word, latitude)
        return self.pack(rows, texts, token, informative=latitude is not Latitude.PERSON)._replace(is_name=True)

    def _for_name(self, rows: Rows, word: str, latitude: Latitude) -> Rows:
        """A name's letters are never changed, and each reading must be a word that takes a capital."""
        allowed = _ALLOWED[latitude]
        is_unknown = word not in self.lexicon.spellings and word not in self.lexicon.foreign
        if not word.isascii() and (is_unknown or latitude is Latitude.CAPITALISED):
            allowed = [*allowed, Source.MARKS]
        keep = [source in allowed for source in rows["source"].tolist()]
        keep[0] = True
        rows = rows.compress(keep)
        capitals = np.where(rows["head"] < len(CLASSES), 1.0, self._capitals[rows["head"]])
        rows["chance"] *= capitals
        rows["other_chance"] *= capitals * (rows["other_source"] == Source.MARKS) * 0.2
        return rows

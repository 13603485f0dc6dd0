"""Fit the corrector to a user's domain without training: protect its words and prefer its phrases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tachy import Span
from tachy_models.words import TOKEN, is_word, unaccent
from tachy_spelling.candidates import LONGEST_WORD, Candidate, edit_index, near_words
from tachy_spelling.lexicon import CLASSES, model_key
from tachy_spelling.readings import CACHED_WORDS, Latitude, Reader, Readings
from tachy_spelling.styles import Source
from tachy_spelling.vocabulary_files import Entries

SLIP_CHANCES = (1.0, 0.02, 0.002)  # of typing a vocabulary word with no, one or two letters wrong
LEAST_PAIRS = 5000  # a small vocabulary's pairs are weighed as if among this many
MOST_LIFT = 2000.0
_CERTAIN = (Source.PLAIN, Source.KEPT, Source.STRIPPED, Source.TELEX, Source.VNI, Source.VOCABULARY)
_WORD_CHARACTER = re.compile(r"\w")


class Vocabulary:
    def __init__(self, entries: Entries, reader: Reader) -> None:
        self._reader, self._patterns = reader, entries.patterns
        lexicon = reader.lexicon
        # Elsewhere these may be something else mistyped, so only an entry of their own protects them.
        self._ordinary = {*lexicon.spellings, *lexicon.bare_syllables, *reader.finder.short_forms}
        self._key = lru_cache(None)(model_key)
        self._protected: set[str] = set()
        self._by_letters: dict[str, dict[str, str]] = defaultdict(dict)
        pairs = Counter[tuple[str, str]]()
        for line in entries.lines:
            tokens = TOKEN.findall(line)
            self._add_words([token for token in tokens if is_word(token)])
            # An example typed without marks says nothing about how its words are spelled.
            if not (line.isascii() and sum(token.lower() in self._ordinary for token in tokens) > 2):
                pairs.update((self._key(a), self._key(b)) for a, b in pairwise(tokens) if is_word(a) and is_word(b))
        self._key = lru_cache(CACHED_WORDS)(model_key)
        self._lifts = self._pair_lifts(pairs)
        self._index = edit_index(self._by_letters, len(SLIP_CHANCES) - 1, prefix=7)
        self._with_own_words = lru_cache(CACHED_WORDS)(self._read)

    def _add_words(self, words: list[str]) -> None:
        for word in words:
            key = self._key(word)
            is_own = key not in self._ordinary
            if is_own or len(words) == 1:
                self._protected.add(key)
            if is_own and word.isalpha() and len(word) <= LONGEST_WORD:
                spellings = self._by_letters[unaccent(key)]
                spellings[key] = word if word.islower() else spellings.get(key, word)

    def _pair_lifts(self, pairs: Counter[tuple[str, str]]) -> dict[str, dict[str, float]]:
        """How much likelier each pair of words is in the vocabulary than in Vietnamese at large."""
        lexicon, ngrams = self._reader.lexicon, self._reader.ngrams
        ids = {word: lexicon.id_of(word) for word in {word for pair in pairs for word in pair}}
        firsts, seconds = np.array([(ids[a], ids[b]) for a, b in pairs], dtype=np.int64).reshape(-1, 2).T
        general = ngrams.unigram[firsts] * ngrams.bigram(firsts, seconds)
        general[(firsts < len(CLASSES)) | (seconds < len(CLASSES))] *= 1e-3  # one word out of a whole class
        lifts = 1 + np.fromiter(pairs.values(), float) / max(pairs.total(), LEAST_PAIRS) / general
        following: dict[str, dict[str, float]] = defaultdict(dict)
        for (first, second), lift in zip(pairs, lifts.clip(max=MOST_LIFT).tolist(), strict=True):
            following[first][second] = lift
        return dict(following)

    def protects(self, token: str) -> bool:
        return self._key(token) in self._protected

    def protected_spans(self, text: str) -> Iterator[Span]:
        """Matches of its patterns that begin and end at the edge of a word."""
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span()
                if not _WORD_CHARACTER.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
                    yield Span(start, end)

    def read_all(self, tokens: Sequence[str], latitudes: Sequence[Latitude]) -> list[Readings]:
        """Each token's readings, with those that form one of the vocabulary's pairs made likelier."""
        read = [
            self._with_own_words(token, latitude) if len(token) <= LONGEST_WORD else (self._reader.read(token), [])
            for token, latitude in zip(tokens, latitudes, strict=True)
        ]
        lifts: list[dict[int, float]] = [{} for _ in tokens]
        for at, ((_, lefts), (_, rights)) in enumerate(pairwise(read)):
            for left, right, lift in self._matches(lefts, rights):
                lifts[at][left] = max(lifts[at].get(left, 1), lift)
                lifts[at + 1][right] = max(lifts[at + 1].get(right, 1), lift)
        return [_lifted(readings, lift) for (readings, _), lift in zip(read, lifts, strict=True)]

    def _matches(
        self, lefts: list[tuple[str, bool]], rights: list[tuple[str, bool]]
    ) -> Iterable[tuple[int, int, float]]:
        """A pair counts only if at most one of its words needs a slip to explain it."""
        for left, (word, is_certain) in enumerate(lefts):
            if following := self._lifts.get(word):
                for right, (other, is_other_certain) in enumerate(rights):
                    if other in following and (is_certain or is_other_certain):
                        yield left, right, following[other]

    def _read(self, token: str, latitude: Latitude) -> tuple[Readings, list[tuple[str, bool]]]:
        """Its readings, and for each its word and whether it needs no slip."""
        if self.protects(token):
            latitude = Latitude.LOCKED
        readings = self._reader.read(token, latitude)
        if latitude < Latitude.PERSON and (near := self._near(token)):
            rows, texts = self._reader.rows_of(near)
            texts += [readings.text(at) for at in range(readings.size)]
            rows = np.concatenate([readings.array(), rows])
            rows["text"][: readings.size] = np.arange(readings.size) + len(texts) - readings.size
            readings = self._reader.pack(rows, texts, token)
        sources = readings.array()["source"].tolist()
        return readings, [(self._key(readings.text(at)), source in _CERTAIN) for at, source in enumerate(sources)]

    def _near(self, token: str) -> list[Candidate]:
        word, lexicon = token.lower(), self._reader.lexicon
        if not word.isalpha() or self._key(word) in self._ordinary or word in lexicon.english:
            return []
        share = 1 / max(len(self._by_letters), 100)
        reach = 0 if len(word) < 4 else 1 if len(word) < 5 else 2
        return [
            Candidate(spelling, SLIP_CHANCES[distance] * share, Source.VOCABULARY)
            for letters, distance in near_words(self._index, unaccent(word), reach)[:8]
            for spelling in self._by_letters[letters].values()
        ]


def _lifted(readings: Readings, lifts: dict[int, float]) -> Readings:
    if not lifts or readings.size == 1:
        return readings
    rows = readings.array().copy()
    for field in ("chance", "other_chance"):
        rows[field][list(lifts)] *= list(lifts.values())
    return readings._replace(rows=rows.tobytes())

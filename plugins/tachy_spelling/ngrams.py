"""A back-off trigram model whose look-ups work on whole arrays.

Bigrams are expanded into a dense table, of one byte for each pair of words: how much the first favours the second.
Rare words share rows and columns, which saves most of the memory and seldom matters, since they have few neighbours.
Trigrams sit in a hash table of four 16-bit slots a bucket, each a fingerprint and a cost. About 0.4% of absent ones
are mistaken for present.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import MARKER

Ids = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]

# A cost counts steps of so many nats.
BIGRAM_STEP = 0.125
TRIGRAM_STEP = 0.25
NO_FAVOUR = 160  # the bigram cost at which the first word makes no difference
COST_BITS = 6
ABSENT = (1 << COST_BITS) - 1
SLOTS = 4
_FAVOUR = np.exp(-BIGRAM_STEP * (np.arange(256) - NO_FAVOUR))
_TRIGRAM_PROBABILITY = np.append(np.exp(-TRIGRAM_STEP * np.arange(ABSENT)), 1.0)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FINGERPRINT = np.uint64(0xFFFF >> COST_BITS)
_IN_EVERY_SLOT = np.uint64(0x0001_0001_0001_0001 << COST_BITS)


class Trigrams(NamedTuple):
    probability: Floats  # P(third | first, second)
    is_listed: NDArray[np.bool_]
    bigram: Floats  # P(third | second)


class LanguageModel(Protocol):
    unigram: Floats

    def bigram(self, first: Ids, second: Ids) -> Floats: ...

    def trigram(self, first: Ids, second: Ids, third: Ids) -> Trigrams: ...


def trigram_hash(keys: Ids, buckets: int) -> tuple[Ids, NDArray[Any]]:
    """The bucket and the fingerprint of each packed trigram."""
    mixed = keys.view(np.uint64) * _MIX
    mixed ^= mixed >> 29
    mixed *= _MIX
    bucket = ((mixed >> 32) * buckets) >> 32
    return bucket.view(np.int64), (mixed >> 16) & _FINGERPRINT


class Ngrams:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.unigram: Floats = arrays["unigram"].astype(np.float64)
        self.size = len(self.unigram)
        self._after_anything = arrays["after_anything"].astype(np.float64)
        width = len(arrays["bigram_backoff"])
        self._columns = arrays["bigram_places"].astype(np.int64)
        self._rows = self._columns * width
        self._bigram = arrays["bigram_backoff"].repeat(width)
        listed_rows = (np.arange(width, dtype=np.int32) * width).repeat(arrays["bigram_counts"])
        self._bigram[listed_rows + arrays["bigram_columns"]] = arrays["bigram_costs"]
        self._trigram = arrays["trigram"].view(np.uint64).ravel()

    def bigram(self, first: Ids, second: Ids) -> Floats:
        """P(second | first)."""
        costs = self._bigram.take(self._rows.take(first) + self._columns.take(second))
        probability: Floats = _FAVOUR.take(costs) * self._after_anything.take(second)
        return probability

    def along(self, words: Sequence[int]) -> float:
        """P(the later words | the first), by bigrams. It is for one short phrase, where arrays would be slower."""
        probability = 1.0
        for first, second in pairwise(words):
            cost = self._bigram.item(self._rows.item(first) + self._columns.item(second))
            probability *= _FAVOUR.item(cost) * self._after_anything.item(second)
        return probability

    def trigram(self, first: Ids, second: Ids, third: Ids) -> Trigrams:
        bigram = self.bigram(second, third)
        history = (first * self.size + second) * self.size
        listed, backoff = self._costs(np.array([history + third, history + MARKER]))
        # A history without a back-off weight has no trigrams, so a match for it can only be a hash collision.
        is_listed = np.maximum(listed, backoff) < ABSENT
        chance = _TRIGRAM_PROBABILITY.take(np.where(is_listed, listed, backoff), mode="clip")
        return Trigrams(np.where(is_listed, chance, chance * bigram), is_listed, bigram)

    def _costs(self, keys: Ids) -> NDArray[np.uint16]:
        """ABSENT or more for a key that the table lacks."""
        bucket, fingerprint = trigram_hash(keys, len(self._trigram))
        # XOR clears the fingerprint of a matching slot, which leaves it the smallest.
        slots = (self._trigram.take(bucket) ^ fingerprint * _IN_EVERY_SLOT).view(np.uint16)
        pairs = np.minimum(slots[..., ::2], slots[..., 1::2])
        costs: NDArray[np.uint16] = np.minimum(pairs[..., ::2], pairs[..., 1::2])
        return costs

"""A back-off trigram model whose look-ups work on whole arrays.

Bigrams are expanded into a dense table of one-byte costs. Trigrams sit in a hash table of
four 16-bit slots a bucket, each a fingerprint and a cost; about 0.4% of absent ones are mistaken for present.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import MARKER

Ids = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]

BIGRAM_STEP = 0.125  # nats for each unit of cost
TRIGRAM_STEP = 0.25
COST_BITS = 6
ABSENT = (1 << COST_BITS) - 1
SLOTS = 4
_BIGRAM_PROBABILITY = np.exp(-BIGRAM_STEP * np.arange(256))
_TRIGRAM_PROBABILITY = np.append(np.exp(-TRIGRAM_STEP * np.arange(ABSENT)), 1.0)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FINGERPRINT = np.uint64(0xFFFF >> COST_BITS)
_EVERY_SLOT = np.uint64(0x0001_0001_0001_0001 << COST_BITS)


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
    return ((mixed >> 32) * buckets >> 32).view(np.int64), mixed >> 16 & _FINGERPRINT


class Ngrams:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.unigram: Floats = _BIGRAM_PROBABILITY[arrays["unigram"]]
        self.size = len(self.unigram)
        self._bigram = np.add.outer(arrays["bigram_backoff"], arrays["unigram_backoff"]).ravel()
        rows = np.repeat(np.arange(self.size, dtype=np.int32) * self.size, arrays["bigram_counts"])
        self._bigram[rows + arrays["bigram_words"]] = arrays["bigram_costs"]
        self._trigram = arrays["trigram"].view(np.uint64).ravel()

    def bigram(self, first: Ids, second: Ids) -> Floats:
        """P(second | first)."""
        probability: Floats = _BIGRAM_PROBABILITY.take(self._bigram.take(first * self.size + second))
        return probability

    def along(self, words: Sequence[int]) -> float:
        """P(the later words | the first), by bigrams. It is for one short phrase, where arrays would be slower."""
        cost = sum(self._bigram.item(first * self.size + second) for first, second in pairwise(words))
        return math.exp(-BIGRAM_STEP * cost)

    def trigram(self, first: Ids, second: Ids, third: Ids) -> Trigrams:
        history, bigram = (first * self.size + second) * self.size, self.bigram(second, third)
        listed, backoff = self._costs(np.array([history + third, history + MARKER]))
        # A history without a weight has no trigrams, so a match for it can only be a hash collision.
        found = np.maximum(listed, backoff) < ABSENT
        chance = _TRIGRAM_PROBABILITY.take(np.where(found, listed, backoff), mode="clip")
        return Trigrams(np.where(found, chance, chance * bigram), found, bigram)

    def _costs(self, keys: Ids) -> NDArray[np.uint16]:
        """ABSENT or more for a key that the table lacks."""
        bucket, fingerprint = trigram_hash(keys, len(self._trigram))
        # XOR clears the fingerprint of a matching slot, which leaves it the smallest.
        slots = (self._trigram.take(bucket) ^ fingerprint * _EVERY_SLOT).view(np.uint16)
        pairs = np.minimum(slots[..., ::2], slots[..., 1::2])
        costs: NDArray[np.uint16] = np.minimum(pairs[..., ::2], pairs[..., 1::2])
        return costs

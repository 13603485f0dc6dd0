"""Estimate a Kneser-Ney trigram model of one register. A key is a run of word ids, as the digits of one number."""

import numpy as np

from tachy_spelling.lexicon import BOUNDARY
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.training.streams import Stream, as_sentences

# Bounds on the discounts for counts of 0, 1, 2, and 3 or more.
LEAST_DISCOUNT = 0.1
MOST_DISCOUNTS = (1, 0.95, 1.9, 2.8)
# Counts that are added to every word, or shared out by a larger register's frequencies.
EVEN_SMOOTHING = 0.2
BACKGROUND_SMOOTHING = 5000


def look_up(keys: Ids, values: Floats, wanted: Ids, default: float) -> Floats:
    """`keys` are sorted."""
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], default)


class Level:
    """Discounted counts of one order: P(word | history) = the word's share + the history's weight * the order below."""

    def __init__(self, keys: Ids, counts: Ids, size: int) -> None:
        self.keys = keys
        self.counts = counts
        self._size = size
        self._histories, history_of_key = np.unique(keys // size, return_inverse=True)
        discounts = _discounts(counts)
        totals = np.bincount(history_of_key, counts)
        self._shares = (counts - discounts) / totals[history_of_key]
        self._weights = np.bincount(history_of_key, discounts) / totals

    def probability(self, keys: Ids, below: Floats) -> Floats:
        share = look_up(self.keys, self._shares, keys, default=0)
        weight = look_up(self._histories, self._weights, keys // self._size, default=1)
        return share + weight * below


def _discounts(counts: Ids) -> Floats:
    """Chen and Goodman's estimates."""
    once, twice, thrice, four_times = ((counts == times).sum() + 1 for times in (1, 2, 3, 4))
    ratio = once / (once + 2 * twice)
    by_count = [0, 1 - 2 * ratio * twice / once, 2 - 3 * ratio * thrice / twice, 3 - 4 * ratio * four_times / thrice]
    discounts: Floats = np.clip(by_count, LEAST_DISCOUNT, MOST_DISCOUNTS)[counts.clip(max=3)]
    return discounts


class KneserNey:
    def __init__(self, lines: Stream, size: int, background: Floats | None = None) -> None:
        """`background` smooths the unigrams of a small register."""
        self.size = size
        stream = as_sentences(lines)
        pairs = stream[:-1].astype(np.int64) * size + stream[1:]
        triples = (pairs[:-1] * size + stream[2:])[stream[1:-1] != BOUNDARY]
        self.triples = Level(*np.unique(triples, return_counts=True), size)
        # A pair counts the words that it has followed. One that opens a sentence keeps its real count.
        openings = pairs[stream[:-1] == BOUNDARY]
        self.pairs = Level(
            *np.unique(np.concatenate([self.triples.keys % size**2, openings]), return_counts=True), size
        )

        smoothing = EVEN_SMOOTHING if background is None else BACKGROUND_SMOOTHING * background
        after_anything = np.bincount(self.pairs.keys % size, minlength=size) + smoothing
        self.after_anything: Floats = after_anything / after_anything.sum()
        unigram = np.bincount(stream, minlength=size) + smoothing
        self.unigram: Floats = unigram / unigram.sum()

    def bigram(self, keys: Ids) -> Floats:
        return self.pairs.probability(keys, self.after_anything[keys % self.size])

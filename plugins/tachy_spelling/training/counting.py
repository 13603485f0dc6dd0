"""Estimate a Kneser-Ney trigram model for each register, mix them, and pack the mixture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import BOUNDARY, MARKER
from tachy_spelling.ngrams import ABSENT, BIGRAM_STEP, COST_BITS, SLOTS, TRIGRAM_STEP, Floats, Ids, trigram_hash

PRIORS = {"formal": 0.42, "everyday": 0.08, "spoken": 0.2, "chat": 0.23, "reports": 0.07}
HISTORY_TRUST = 0.5  # how far a history's likelihood under each register moves the mixture weights
BUCKETS = 3_000_000


def _find(keys: Ids, values: Floats, wanted: Ids, default: float) -> Floats:
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], default)


class _Level:
    """Discounted counts of one order: P(word | history) = own share + weight * lower order."""

    def __init__(self, keys: Ids, counts: Ids, size: int) -> None:
        once, twice, thrice, four = ((counts == n).sum() + 1 for n in (1, 2, 3, 4))
        ratio = once / (once + 2 * twice)
        by_count = np.array(
            [0, 1 - 2 * ratio * twice / once, 2 - 3 * ratio * thrice / twice, 3 - 4 * ratio * four / thrice]
        )
        discounts = by_count.clip(0.1, [1, 0.95, 1.9, 2.8])[counts.clip(max=3)]
        self.size, self.keys, self.counts = size, keys, counts
        self.histories, rows = np.unique(keys // size, return_inverse=True)
        totals = np.bincount(rows, counts)
        self.shares = (counts - discounts) / totals[rows]
        self.weights = np.bincount(rows, discounts) / totals

    def probability(self, keys: Ids, lower: Floats) -> Floats:
        return (
            _find(self.keys, self.shares, keys, 0) + _find(self.histories, self.weights, keys // self.size, 1) * lower
        )


class KneserNey:
    def __init__(self, stream: NDArray[np.int16], size: int, background: Floats | None) -> None:
        """`background` smooths the unigrams of a small register."""
        self.size = size
        pairs = stream[:-1].astype(np.int64) * size + stream[1:]
        triples = (pairs[:-1] * size + stream[2:])[stream[1:-1] != BOUNDARY]
        keys, counts = np.unique(triples, return_counts=True)
        self.triples = _Level(keys, counts, size)
        # A sentence's first word has no longer history, so it keeps its real count.
        openings = pairs[stream[:-1] == BOUNDARY]
        keys, counts = np.unique(np.concatenate([keys % size**2, openings]), return_counts=True)
        self.pairs = _Level(keys, counts, size)
        smoothing = 0.2 if background is None else 5000 * background
        self.lowest = np.bincount(keys % size, minlength=size) + smoothing
        self.lowest /= self.lowest.sum()
        self.unigram = np.bincount(stream, minlength=size) + smoothing
        self.unigram /= self.unigram.sum()

    def bigram(self, keys: Ids) -> Floats:
        return self.pairs.probability(keys, self.lowest[keys % self.size])

    def trigram(self, keys: Ids) -> Floats:
        return self.triples.probability(keys, self.bigram(keys % self.size**2))


def _mixture_weights(likelihoods: list[Floats]) -> Floats:
    weights = np.array(list(PRIORS.values()))[:, None] * np.stack(likelihoods) ** HISTORY_TRUST
    mixture: Floats = weights / weights.sum(0)
    return mixture


def _costs(probabilities: Floats, step: float, most: int) -> NDArray[np.uint8]:
    costs: NDArray[np.uint8] = (-np.log(probabilities) / step).round().clip(0, most).astype(np.uint8)
    return costs


def _backoff_weights(rows: Ids, listed: Floats, lower: Floats, size: int) -> Floats:
    """The weight that makes each history's probabilities sum to one."""
    left, left_below = ((1 - np.bincount(rows, values, size)).clip(min=1e-4) for values in (listed, lower))
    weights: Floats = (left / left_below).clip(max=1)
    return weights


def _place(keys: Ids, worth: Floats) -> tuple[Ids, Ids]:
    """Which keys get into the hash table, and their slots. A full bucket keeps those worth most."""
    bucket = trigram_hash(keys, BUCKETS)[0]
    order = np.argsort(bucket + 1 / (2 + worth))
    bucket = bucket[order]
    rank = np.arange(len(keys)) - np.searchsorted(bucket, bucket)
    return order[rank < SLOTS], (bucket * SLOTS + rank)[rank < SLOTS]


def pack(models: list[KneserNey]) -> dict[str, NDArray[Any]]:
    """The arrays that `Ngrams` reads, from one model for each register in PRIORS."""
    size = models[0].size
    priors = np.array(list(PRIORS.values()))
    unigram, lowest = priors @ [m.unigram for m in models], priors @ [m.lowest for m in models]

    pairs = np.unique(np.concatenate([m.pairs.keys for m in models]))
    firsts, seconds = np.divmod(pairs, size)
    weights = _mixture_weights([m.unigram for m in models])
    each_bigram = [m.bigram(pairs) for m in models]
    bigram = (weights[:, firsts] * each_bigram).sum(0)

    triples = np.unique(np.concatenate([m.triples.keys for m in models]))
    rows = np.searchsorted(pairs, triples // size)
    weights = _mixture_weights([m.unigram[firsts] * p for m, p in zip(models, each_bigram, strict=True)])
    trigram: Any = sum(weight[rows] * m.trigram(triples) for m, weight in zip(models, weights, strict=True))
    lower: Any = bigram[np.searchsorted(pairs, triples % size**2)]
    # A trigram is worth its expected frequency times what it adds to the bigram.
    frequency = sum(
        prior * _find(m.triples.keys, (m.triples.counts - 0.7) / m.triples.counts.sum(), triples, 0)
        for m, prior in zip(models, priors, strict=True)
    )
    worth = 1e7 * frequency * (np.abs(np.log(trigram / lower)).clip(max=3) + 0.3)
    history_worth = np.bincount(rows, worth, len(pairs))
    useful = history_worth > 0.15
    triples, rows, trigram, lower, worth = (values[useful[rows]] for values in (triples, rows, trigram, lower, worth))

    keys = np.concatenate([triples, pairs[useful] * size + MARKER])
    placed, slots = _place(keys, np.concatenate([worth, 1000 + history_worth[useful]]))
    kept = placed[placed < len(triples)]
    backoff = _backoff_weights(rows[kept], trigram[kept], lower[kept], len(pairs))[useful]
    costs = _costs(np.concatenate([trigram, backoff])[placed], TRIGRAM_STEP, ABSENT - 1)
    table = np.full(BUCKETS * SLOTS, ABSENT, dtype="<u2")
    table[slots] = trigram_hash(keys[placed], BUCKETS)[1] << np.uint64(COST_BITS) | costs
    return {
        "unigram": _costs(unigram, BIGRAM_STEP, 255),
        "unigram_backoff": _costs(lowest, BIGRAM_STEP, 170),
        "bigram_backoff": _costs(_backoff_weights(firsts, bigram, lowest[seconds], size), BIGRAM_STEP, 85),
        "bigram_counts": np.bincount(firsts, minlength=size).astype(np.int32),
        "bigram_words": seconds.astype(np.uint16),
        "bigram_costs": _costs(bigram, BIGRAM_STEP, 255),
        "trigram": table,
    }

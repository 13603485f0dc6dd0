"""Mix the trigram models of several registers, and pack the mixture into the arrays that `Ngrams` reads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import MARKER
from tachy_spelling.ngrams import (
    ABSENT,
    BIGRAM_STEP,
    COST_BITS,
    NO_FAVOUR,
    SLOTS,
    TRIGRAM_STEP,
    Floats,
    Ids,
    trigram_hash,
)
from tachy_spelling.training.counting import KneserNey, look_up

HISTORY_TRUST = 0.5  # how far a history's likelihood under each register moves the mixture weights
OWN_ROWS = 4096  # words with a row and a column of their own in the bigram table
SHARED_ROWS = 1024
MOST_BUCKETS = 3_000_000
# A trigram's worth is its expected count in WORTH_SCALE words, times the nats by which it differs from its bigram.
WORTH_SCALE = 1e7
LIKELY_ACCIDENT = 0.7  # of a count
LEAST_GAIN = 0.3
MOST_GAIN = 3
LEAST_HISTORY_WORTH = 0.15
BACKOFF_WORTH = 1000  # a history's trigrams are lost without its weight
LEAST_LEFT_OVER = 1e-4


class _Bigrams(NamedTuple):
    keys: Ids
    probability: Floats
    by_register: list[Floats]


def pack(models: Sequence[KneserNey], priors: Sequence[float]) -> dict[str, NDArray[Any]]:
    size = models[0].size
    keys = _union([model.pairs.keys for model in models])
    by_register = [model.bigram(keys) for model in models]
    weights = _mixture_weights([model.unigram for model in models], priors)
    bigrams = _Bigrams(keys, (weights[:, keys // size] * by_register).sum(0), by_register)
    after_anything = np.dot(priors, [model.after_anything for model in models])
    return {
        "unigram": np.dot(priors, [model.unigram for model in models]).astype(np.float32),
        "after_anything": after_anything.astype(np.float32),
        **_bigram_arrays(bigrams, after_anything),
        "trigram": _trigram_table(models, priors, bigrams),
    }


def _union(keys: list[Ids]) -> Ids:
    merged = np.sort(np.concatenate(keys))
    union: Ids = merged[np.append(True, merged[1:] != merged[:-1])]
    return union


def _mixture_weights(likelihoods: Sequence[Floats], priors: Sequence[float]) -> Floats:
    """A row for each register and a column for each history."""
    weights = np.array(priors)[:, None] * np.stack(likelihoods) ** HISTORY_TRUST
    mixture: Floats = weights / weights.sum(0)
    return mixture


def _backoff_weights(histories: Ids, listed: Floats, below: Floats, count: int) -> Floats:
    """The weight that makes each history's probabilities sum to one."""
    left_over = (1 - np.bincount(histories, listed, count)).clip(min=LEAST_LEFT_OVER)
    left_over_below = (1 - np.bincount(histories, below, count)).clip(min=LEAST_LEFT_OVER)
    weights: Floats = (left_over / left_over_below).clip(max=1)
    return weights


def _bigram_arrays(bigrams: _Bigrams, after_anything: Floats) -> dict[str, NDArray[Any]]:
    size = len(after_anything)
    words = np.arange(size)
    places = np.where(words < OWN_ROWS, words, OWN_ROWS + words % SHARED_ROWS)
    width = int(places.max()) + 1
    firsts, seconds = np.divmod(bigrams.keys, size)
    backoff = _backoff_weights(firsts, bigrams.probability, after_anything[seconds], size)
    mean_backoff = np.bincount(places, backoff) / np.bincount(places).clip(min=1)

    # Of the pairs that share a cell, the most favoured one sets it.
    cells = places[firsts] * width + places[seconds]
    costs = _favour_costs(bigrams.probability / after_anything[seconds])
    order = np.lexsort([costs, cells])
    cells, first_of_cell = np.unique(cells[order], return_index=True)
    return {
        "bigram_places": places.astype(np.uint16),
        "bigram_backoff": _favour_costs(mean_backoff.clip(min=LEAST_LEFT_OVER)),
        "bigram_counts": np.bincount(cells // width, minlength=width).astype(np.int32),
        "bigram_columns": (cells % width).astype(np.uint16),
        "bigram_costs": costs[order[first_of_cell]],
    }


def _favour_costs(favour: Floats) -> NDArray[np.uint8]:
    costs: NDArray[np.uint8] = (NO_FAVOUR - np.log(favour) / BIGRAM_STEP).round().clip(0, 255).astype(np.uint8)
    return costs


def _trigram_table(models: Sequence[KneserNey], priors: Sequence[float], bigrams: _Bigrams) -> NDArray[np.uint16]:
    size = models[0].size
    keys = _union([model.triples.keys for model in models])
    histories = np.searchsorted(bigrams.keys, keys // size)
    endings = np.searchsorted(bigrams.keys, keys % size**2)
    firsts = bigrams.keys // size
    likelihoods = [model.unigram[firsts] * bigram for model, bigram in zip(models, bigrams.by_register, strict=True)]
    weights = _mixture_weights(likelihoods, priors)
    probability = np.zeros(len(keys))
    frequency = np.zeros(len(keys))
    for model, prior, weight, bigram in zip(models, priors, weights, bigrams.by_register, strict=True):
        triples = model.triples
        probability += weight[histories] * triples.probability(keys, bigram[endings])
        frequency += prior * look_up(triples.keys, (triples.counts - LIKELY_ACCIDENT) / triples.counts.sum(), keys, 0)
    below = bigrams.probability[endings]

    gain = np.abs(np.log(probability / below)).clip(max=MOST_GAIN) + LEAST_GAIN
    worth = WORTH_SCALE * frequency * gain
    history_worth = np.bincount(histories, worth, len(bigrams.keys))
    (useful_histories,) = (history_worth > LEAST_HISTORY_WORTH).nonzero()
    (useful,) = (history_worth[histories] > LEAST_HISTORY_WORTH).nonzero()

    # The table holds the useful trigrams, and then a weight for each of their histories.
    entries = np.concatenate([keys[useful], bigrams.keys[useful_histories] * size + MARKER])
    entry_worth: Floats = np.concatenate([worth[useful], BACKOFF_WORTH + history_worth[useful_histories]])
    buckets = min(len(entries), MOST_BUCKETS)
    placed, slots = _place(entries, entry_worth, buckets)
    kept = useful[placed[placed < len(useful)]]
    backoff = _backoff_weights(histories[kept], probability[kept], below[kept], len(bigrams.keys))
    values = np.concatenate([probability[useful], backoff[useful_histories]])[placed]
    costs = (-np.log(values) / TRIGRAM_STEP).round().clip(0, ABSENT - 1).astype(np.uint64)
    _, fingerprints = trigram_hash(entries[placed], buckets)
    table = np.full(buckets * SLOTS, ABSENT, dtype="<u2")
    table[slots] = (fingerprints << np.uint64(COST_BITS)) | costs
    return table


def _place(keys: Ids, worth: Floats, buckets: int) -> tuple[Ids, Ids]:
    """Which keys get into the hash table, and their slots. A full bucket keeps those worth most."""
    bucket, _ = trigram_hash(keys, buckets)
    order = np.argsort(bucket + 1 / (2 + worth))
    bucket = bucket[order]
    rank = np.arange(len(keys)) - np.searchsorted(bucket, bucket)
    fits = rank < SLOTS
    return order[fits], (bucket * SLOTS + rank)[fits]

"""Train the slot tagger's network by stochastic gradient descent."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tachy_models.scores import Scores
from tachy_nlu.codes import Codes
from tachy_nlu.training.network import HIDDEN, Network, Weights
from tachy_toolkit.terminal import with_progress

RATE = 0.003
FEATURE_RATE = 0.08
FEATURE_DROPOUT = 0.25
MOMENTUM = 0.9
SQUARES_MOMENTUM = 0.99
TINY = 1e-6


class Lessons(NamedTuple):
    """Equally long sentences, as [word, sentence, ...]."""

    inputs: Scores
    rows: Codes  # of the feature table, whose last row stands for unknown features and stays zero
    tags: Codes


class _Adam:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._means = {name: np.zeros_like(weight) for name, weight in weights.items()}
        self._squares = {name: np.zeros_like(weight) for name, weight in weights.items()}
        self._steps = 0

    def step(self, gradients: Weights, rate: float) -> None:
        self._steps += 1
        rate *= math.sqrt(1 - SQUARES_MOMENTUM**self._steps) / (1 - MOMENTUM**self._steps)
        for name, gradient in gradients.items():
            mean = self._means[name]
            square = self._squares[name]
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - SQUARES_MOMENTUM) * (gradient * gradient + TINY**2 - square)
            self._weights[name] -= rate * mean / np.sqrt(square)


class _FeatureTable:
    """A vector for each feature. A step moves only those of its batch, each at its own rate (Adagrad)."""

    def __init__(self, features: int) -> None:
        self.vectors = np.zeros((features + 1, HIDDEN), np.float32)
        self._squares = np.full(features + 1, 0.01, np.float32)
        self._squares[-1] = np.inf

    @staticmethod
    def counts(rows: Codes, rng: np.random.Generator) -> tuple[Codes, sparse.csr_array]:
        """The rows that a batch uses, and a matrix of how much each word has of each, after dropout."""
        used, columns = np.unique(rows.ravel(), return_inverse=True)
        amounts = (rng.random(rows.size, np.float32) >= FEATURE_DROPOUT) * np.float32(1 / (1 - FEATURE_DROPOUT))
        starts = np.arange(0, rows.size + 1, rows.shape[-1])
        return used, sparse.csr_array((amounts, columns, starts), (len(starts) - 1, len(used)))

    def step(self, used: Codes, gradients: Scores, rate: float) -> None:
        self._squares[used] += np.einsum("ij,ij->i", gradients, gradients) / HIDDEN
        gradients *= (rate / np.sqrt(self._squares[used]))[:, None]
        self.vectors[used] -= gradients


def descend(
    network: Network, lessons: Sequence[Lessons], features: int, epochs: int, batch_words: int, seed: int
) -> Scores:
    """Train the network in place, and give its feature table."""
    rng = np.random.default_rng(seed)
    table = _FeatureTable(features)
    adam = _Adam(network.weights)
    batches = [batch for _ in range(epochs) for batch in _shuffled(lessons, batch_words, rng)]
    for step, (own, chosen) in enumerate(with_progress(batches, "Learning the slots")):
        tags = own.tags[:, chosen]
        used, counts = table.counts(own.rows[:, chosen], rng)
        sums = (counts @ table.vectors[used]).reshape(*tags.shape, HIDDEN)
        emissions, trace = network.forward(own.inputs[:, chosen], sums, rng)
        by_weights, by_sums = network.gradients(emissions, trace, tags)
        remaining = 1 - step / len(batches)
        adam.step(by_weights, RATE * remaining)
        table.step(used, counts.T @ by_sums.reshape(-1, HIDDEN), FEATURE_RATE * remaining)
    return table.vectors


def _shuffled(lessons: Sequence[Lessons], batch_words: int, rng: np.random.Generator) -> list[tuple[Lessons, Codes]]:
    batches = []
    for own in lessons:
        sentences = own.tags.shape[1]
        count = min(math.ceil(own.tags.size / batch_words), sentences)
        batches += [(own, chosen) for chosen in np.array_split(rng.permutation(sentences), count)]
    return [batches[at] for at in rng.permutation(len(batches))]

"""The intent classifier: linear SVMs over n-grams and sentence vectors, calibrated on held-out examples."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.svm import LinearSVC

from tachy_models.scores import softmax
from tachy_nlu.features import gram_counts, weighted
from tachy_nlu.training.sentences import Sentence

Floats = NDArray[Any]
VECTOR_WEIGHT, PENALTY = 0.9, 0.6
BACKGROUND_WEIGHT = 0.15
CLOSE = 0.6  # a background sentence with this cosine to an example may well be in scope
# The null intent scores a margin below all but this share of the right answers, within these bounds.
REJECTED, NULL_MARGIN, NULL_SCORES = 0.004, 0.12, (-0.95, -0.7)
MANY = 3000  # examples, past which a gram must occur twice


@dataclass
class Classifier:
    """Scores are `grams · gram_weights + unit(vector - centre) · vector_weights + bias`."""

    intents: list[str]
    grams: dict[str, tuple[int, float]]
    rarest: float
    centre: Floats
    gram_weights: Floats
    vector_weights: Floats
    bias: Floats

    def scores(self, sentences: Sequence[Sentence]) -> Floats:
        weights = np.vstack([self.gram_weights, self.vector_weights / VECTOR_WEIGHT])
        scores: Floats = _matrix(sentences, self.grams, self.rarest, self.centre) @ weights + self.bias
        return scores


def _matrix(
    sentences: Sequence[Sentence], grams: dict[str, tuple[int, float]], rarest: float, centre: Floats
) -> sparse.csr_matrix:
    rows = [weighted(gram_counts(sentence.texts, sentence.marks), grams, rarest) for sentence in sentences]
    ids, values = (np.concatenate(part) for part in zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(row) for row, _ in rows)])
    vectors = np.array([sentence.vector for sentence in sentences]) - centre
    vectors *= VECTOR_WEIGHT / np.linalg.norm(vectors, axis=1, keepdims=True)
    return sparse.hstack([sparse.csr_matrix((values, ids, starts), (len(rows), len(grams))), vectors], "csr")


def fit_classifier(sentences: Sequence[Sentence], background: Sequence[Sentence], intents: list[str]) -> Classifier:
    """`background` sentences count against every intent, which is what pushes out-of-scope text down."""
    vectors = np.array([sentence.vector for sentence in sentences])
    background = [other for other in background if (vectors @ other.vector).max() < CLOSE]
    everything = [*sentences, *background]
    counts = Counter(gram for s in everything for group in gram_counts(s.texts, s.marks) for gram in group)
    rarest = 1 + math.log(1 + len(everything))
    common = [gram for gram, count in counts.items() if count > 1 or len(sentences) < MANY]
    grams = {gram: (at, round(rarest - math.log(1 + counts[gram]), 3)) for at, gram in enumerate(common)}
    centre = np.mean([sentence.vector for sentence in everything], 0)
    matrix = _matrix(everything, grams, rarest, centre)
    labels = np.array([sentence.example.intent for sentence in sentences] + [""] * len(background))
    shares = np.where(labels == "", BACKGROUND_WEIGHT, 1.0)
    weights, bias = np.zeros((matrix.shape[1], len(intents)), np.float32), np.full(len(intents), -2, np.float32)
    for column, intent in enumerate(intents):
        if 0 < (is_own := labels == intent).sum() < len(labels):
            with warnings.catch_warnings(action="ignore"):  # a loose tolerance is meant
                svm = LinearSVC(C=PENALTY, dual=True, tol=0.05, random_state=0).fit(matrix, is_own, shares)
            weights[:, column], bias[column] = svm.coef_[0], svm.intercept_[0]
    return Classifier(
        intents, grams, rarest, centre, weights[: len(grams)], weights[len(grams) :] * VECTOR_WEIGHT, bias
    )


def calibrate(scores: Floats, right: NDArray[np.int64]) -> tuple[float, float]:
    """From held-out scores: the null intent's score, and the factor that turns scores into calibrated logits."""
    is_right = scores.argmax(1) == right
    weakest = np.quantile(scores.max(1)[is_right], REJECTED) if is_right.any() else -1
    null = float(np.clip(weakest - NULL_MARGIN, *NULL_SCORES))
    logits = np.column_stack([scores, np.full(len(scores), null)])
    # A few right answers prove little, so the target is drawn towards doubt as Laplace would draw it.
    wanted = ((logits.argmax(1) == right) * len(right) + 1) / (len(right) + 2)

    def loss(factor: float) -> float:
        confidence = softmax(logits * factor).max(1).clip(1e-6, 1 - 1e-6)
        return -float((wanted * np.log(confidence) + (1 - wanted) * np.log(1 - confidence)).sum())

    return null, float(min(np.arange(1, 12, 0.1), key=loss)) if len(right) else 4.0

"""A trained model's intent classifier: linear scores over n-grams and what the encoder makes of the sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tachy_models.scores import Scores, softmax
from tachy_nlu.codes import Codes
from tachy_nlu.grams import Grams, count_grams
from tachy_nlu.sentences import Sentence

LIKENESS_WEIGHT = 1.0


def unit(vectors: Scores) -> Scores:
    lengths = np.sqrt(np.add.reduce(vectors * vectors, axis=-1, keepdims=True))
    scaled: Scores = np.divide(vectors, np.maximum(lengths, 1e-9))
    return scaled


def _times(rows: Scores, matrix: Scores) -> Scores:
    """Unlike `@`, this starts no threads, and adds in the same order for one row as for many."""
    product: Scores = np.einsum("ij,jk->ik", rows, matrix)
    return product


class Classifier(NamedTuple):
    """The weights have a column for each intent."""

    gram_codes: Codes
    gram_rarities: Scores
    gram_weights: Scores
    centre: Scores  # of the sentences' vectors
    vector_weights: Scores
    peak_centre: Scores
    peak_weights: Scores
    biases: Scores
    prototypes: Scores  # for each intent, the direction in which its examples lie

    def scores(self, sentences: Sequence[Sentence]) -> tuple[Scores, Scores]:
        """Each intent's score; and how well the best one fits, which is low for text that is out of scope."""
        grams = Grams(self.gram_codes, self.gram_rarities).matrix(count_grams(sentences))
        vectors = np.array([sentence.vector for sentence in sentences])
        peaks = np.array([sentence.peaks for sentence in sentences])
        scores = grams @ self.gram_weights + self.biases
        scores += _times(unit(vectors - self.centre), self.vector_weights)
        scores += _times(unit(peaks - self.peak_centre), self.peak_weights)
        likeness = np.add.reduce(vectors * self.prototypes[scores.argmax(1)], axis=1)
        return scores, scores.max(1) + LIKENESS_WEIGHT * likeness


class Calibration(NamedTuple):
    """What held-out examples showed about a classifier's scores."""

    least_fit: float  # below it, the answer is no intent
    factor: float  # turns scores into logits

    def chances(self, scores: Scores, fits: Scores) -> Scores:
        """Those of the intents, and last that of no intent, which is the highest just when the fit is too low."""
        null_scores = scores.max(1) + self.least_fit - fits
        logits: Scores = np.multiply(np.column_stack([scores, null_scores]), self.factor)
        return softmax(logits)

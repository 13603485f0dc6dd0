"""Train the intent classifier: a linear SVM for each intent, over n-grams and sentence vectors."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from tachy_models.scores import Scores
from tachy_nlu.codes import Codes
from tachy_nlu.grams import Counts, Grams, count_grams
from tachy_nlu.intents import Classifier, unit
from tachy_nlu.sentences import Sentence

PEAK_WEIGHT = 0.8  # against that of the n-grams, and of the vector
PENALTY = 0.6  # for a mistake: the SVM's C
TOLERANCE = 0.05
BACKGROUND_WEIGHT = 0.15
CLOSE = 0.6  # a background sentence with this cosine to an example may well be in scope
MANY = 3000  # examples, past which a gram must occur twice
NO_INTENT = -1
NEVER = -2.0  # the score of an intent that has no example


def fit_classifier(
    sentences: Sequence[Sentence], labels: Sequence[int], background: Sequence[Sentence], intents: int
) -> Classifier:
    """`labels` number the intents. `background` sentences count against them all, which pushes other topics down."""
    own_vectors = np.array([sentence.vector for sentence in sentences])
    background = [other for other in background if (own_vectors @ other.vector).max() < CLOSE]
    everything = [*sentences, *background]
    all_labels = np.array([*labels, *[NO_INTENT] * len(background)])
    counts = count_grams(everything)
    grams = _known_grams(counts, len(everything))
    vectors = np.array([sentence.vector for sentence in everything])
    peaks = np.array([sentence.peaks for sentence in everything])
    centre = vectors.mean(0)
    peak_centre = peaks.mean(0)
    features = [grams.matrix(counts)[:, :-1], unit(vectors - centre), unit(peaks - peak_centre) * PEAK_WEIGHT]
    weights, biases = _fit_svms(sparse.hstack(features), all_labels, intents)

    gram_weights, vector_weights, peak_weights = np.split(weights, np.cumsum([len(grams.codes), len(centre)]))
    prototypes = np.zeros((intents, len(centre)), np.float32)
    np.add.at(prototypes, np.array(labels), own_vectors)
    return Classifier(
        gram_codes=grams.codes,
        gram_rarities=grams.rarities,
        gram_weights=np.pad(gram_weights, ((0, 1), (0, 0))),  # unknown grams count for nothing
        centre=centre,
        vector_weights=vector_weights,
        peak_centre=peak_centre,
        peak_weights=peak_weights * PEAK_WEIGHT,
        biases=biases,
        prototypes=unit(prototypes),
    )


def _known_grams(counts: Counts, sentences: int) -> Grams:
    codes, frequencies = np.unique(counts.codes, return_counts=True)
    is_kept = frequencies >= (2 if sentences > MANY else 1)
    rarities = 1 + np.log((1 + sentences) / (1 + np.append(frequencies[is_kept], 0)))
    return Grams(codes[is_kept], rarities.astype(np.float32))


def _fit_svms(features: sparse.sparray, labels: Codes, intents: int) -> tuple[Scores, Scores]:
    matrix = sparse.csr_matrix(features, dtype=np.float64)
    matrix.indices = matrix.indices.astype(np.int32)  # liblinear takes no others
    matrix.indptr = matrix.indptr.astype(np.int32)
    shares = np.where(labels == NO_INTENT, BACKGROUND_WEIGHT, 1.0)
    weights = np.zeros((matrix.shape[1], intents), np.float32)
    biases = np.full(intents, NEVER, np.float32)
    for intent in range(intents):
        is_own = labels == intent
        if is_own.any() and not is_own.all():
            with warnings.catch_warnings(action="ignore"):  # a loose tolerance is meant
                svm = LinearSVC(C=PENALTY, dual=True, tol=TOLERANCE, random_state=0).fit(matrix, is_own, shares)
            weights[:, intent] = svm.coef_[0]
            biases[intent] = svm.intercept_[0]
    return weights, biases

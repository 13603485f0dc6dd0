"""Softmax regression with a weight only for each feature and label that were seen together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

STEPS = 120
RATE = 0.2
DECAY = 0.03  # pulls each weight towards 0
SMALLEST_WEIGHT = 0.01
Sample = tuple[Sequence[str], str]  # features and their label


def fit_weights(samples: Iterable[Sample]) -> dict[str, dict[str, float]]:
    """By feature and label."""
    counts = Counter((tuple(features), label) for features, label in samples)
    if not counts:
        return {}
    labels = {label: number for number, label in enumerate(sorted({label for _, label in counts}))}
    pairs = sorted({(feature, label) for features, label in counts for feature in features})
    of_feature = defaultdict[str, list[int]](list)
    for number, (feature, _) in enumerate(pairs):
        of_feature[feature].append(number)

    # Each entry adds one weight to one cell of the table of scores, which has a row for each sample.
    used = [[pair for feature in features for pair in of_feature[feature]] for features, _ in counts]
    entry_pairs = np.concatenate([np.array(row, np.int64) for row in used])
    entry_rows = np.repeat(np.arange(len(used)), [len(row) for row in used])
    pair_labels = np.array([labels[label] for _, label in pairs])
    entry_cells = entry_rows * len(labels) + pair_labels[entry_pairs]
    right = np.array([labels[label] for _, label in counts])
    importance = np.sqrt(np.array(list(counts.values()), np.float64))

    weights = np.zeros(len(pairs))
    squares = np.full(len(pairs), 1e-8)
    for _ in range(STEPS):
        scores = np.bincount(entry_cells, weights[entry_pairs], len(used) * len(labels)).reshape(len(used), -1)
        errors = np.exp(scores - scores.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(len(used)), right] -= 1
        errors *= importance[:, None]
        gradient = np.bincount(entry_pairs, errors.ravel()[entry_cells], len(pairs)) + DECAY * weights
        squares += gradient**2
        weights -= RATE * gradient / np.sqrt(squares)

    fitted = defaultdict[str, dict[str, float]](dict)
    for (feature, label), weight in zip(pairs, weights.tolist(), strict=True):
        if abs(weight) >= SMALLEST_WEIGHT:
            fitted[feature][label] = round(weight, 3)
    return dict(fitted)

"""The words around a position, as the context network takes them."""

import numpy as np

from tachy_spelling.lexicon import BOUNDARY
from tachy_spelling.ngrams import Ids

REACH = 10
_STEPS = np.arange(1, REACH + 1)


def windows(before: Ids, after: Ids, positions: Ids) -> Ids:
    """For each position its left and right neighbours, nearest first, blank past the sentence's ends.

    `before` and `after` give each position's id as seen from the right and from the left.
    """
    sides, at = np.empty((len(positions), 2, REACH), np.int64), positions[:, None]
    sides[:, 0], sides[:, 1] = before.take(at - _STEPS, mode="clip"), after.take(at + _STEPS, mode="clip")
    sides[np.logical_or.accumulate(sides == BOUNDARY, axis=2)] = BOUNDARY
    return sides

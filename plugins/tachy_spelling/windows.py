"""The words around a position, as the context network takes them."""

import numpy as np

from tachy_spelling.lexicon import MARKER
from tachy_spelling.ngrams import Ids

REACH = 16  # words on each side
_STEPS = np.arange(1, REACH + 1)


def windows(before: Ids, after: Ids, positions: Ids) -> Ids:
    """For each position its left and right neighbours, nearest first. Past the message's ends they are MARKER.

    `before` and `after` give each position's id as seen from the right and from the left, with MARKER between messages.
    """
    sides = np.empty((len(positions), 2, REACH), np.int64)
    sides[:, 0] = before.take(positions[:, None] - _STEPS, mode="clip")
    sides[:, 1] = after.take(positions[:, None] + _STEPS, mode="clip")
    sides[np.logical_or.accumulate(sides == MARKER, axis=2)] = MARKER
    return sides

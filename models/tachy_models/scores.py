"""Turn a model's raw scores into chances."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
_Array = TypeVar("_Array", bound=NDArray[Any])


def softmax(scores: _Array) -> _Array:
    """Along the last axis. On small arrays, `reduce` is quicker than `max` and `sum`."""
    highest = np.maximum.reduce(scores, axis=-1, keepdims=True)
    shares: _Array = np.exp(scores - highest)
    shares /= np.add.reduce(shares, axis=-1, keepdims=True)
    return shares


def sigmoid(scores: Scores) -> Scores:
    chances: Scores = 0.5 + 0.5 * np.tanh(0.5 * scores)  # unlike `exp`, this cannot overflow
    return chances

"""A small network that gives the chance that one of the bot's requests ends at a gap, and another begins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_models.scores import Scores, sigmoid


class GapModel(NamedTuple):
    hidden_weights: Scores
    hidden_bias: Scores
    weights: Scores
    bias: Scores

    def chances(self, features: NDArray[np.float64]) -> list[float]:
        # In double precision, so that rounding cannot make a gap's chance depend on its company.
        hidden = np.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        chances: list[float] = sigmoid(hidden @ self.weights + self.bias).tolist()
        return chances

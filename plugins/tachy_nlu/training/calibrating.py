"""From held-out examples: where to refuse, and how sure to be."""

import numpy as np

from tachy_models.scores import Scores
from tachy_nlu.codes import Codes
from tachy_nlu.intents import Calibration

LOST = 0.012  # the share of the held-out examples that may be refused although their intent was right
LOWEST_LIMIT = -0.5
# A few examples say little of how badly a real message may fit. So the highest limit rises with their number.
HIGHEST_LIMITS = (-0.45, 0.25)
HALFWAY = 100  # examples
FACTORS = np.arange(1, 12, 0.1).tolist()
UNTESTED = Calibration(least_fit=-0.4, factor=4.0)


def calibrate(scores: Scores, fits: Scores, labels: Codes) -> Calibration:
    is_right = scores.argmax(1) == labels
    if not is_right.any():
        return UNTESTED
    least_fit = _least_fit(fits[is_right], len(labels))
    is_answered = fits >= least_fit
    # A few right answers prove little, so the target is drawn towards doubt as Laplace would draw it.
    wanted = (is_right * len(labels) + 1) / (len(labels) + 2)

    def loss(calibration: Calibration) -> float:
        confidences = calibration.chances(scores, fits).max(1).clip(1e-6, 1 - 1e-6)
        likelihoods = wanted * np.log(confidences) + (1 - wanted) * np.log(1 - confidences)
        return -float(likelihoods[is_answered].sum())

    return min((Calibration(least_fit, factor) for factor in FACTORS), key=loss)


def _least_fit(right_fits: Scores, examples: int) -> float:
    limit = np.sort(right_fits).take(int(LOST * examples), mode="clip")
    highest = np.interp(examples / (examples + HALFWAY), (0, 1), HIGHEST_LIMITS)
    return float(np.clip(limit, LOWEST_LIMIT, highest))

"""Weigh the whole readings of a message against each other.

A reading is a choice of boundaries to cut at. Its weight is the product of their odds. Every reading but the uncut one
is also multiplied by the odds against splitting at all, since few real messages hold several requests.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tachy_split.boundaries import Boundary

CERTAIN = 0.9995  # no chance counts for more


class Weights(NamedTuple):
    """Turn the tagger's chances into log-odds that hold at the real mix of messages. Training fits them."""

    cut: float
    asking: float
    any_cut: float  # added for each cut
    first_cut: float  # added once to a reading that has cuts
    marked_first_cut: float  # and this too, if the likeliest boundary is marked
    copy: float
    any_copy: float
    from_context: float
    plain_join: float = 0  # added for a cut at a connective in a short message; it is set, not fitted

    def cut_score(self, boundary: Boundary) -> float:
        by_tagger = self.cut * log_odds(boundary.chance) + self.asking * log_odds(boundary.asking)
        return by_tagger + self.any_cut + self.plain_join * boundary.is_plain_join

    def split_score(self, boundaries: Sequence[Boundary]) -> float:
        likeliest = max(boundaries, key=lambda boundary: boundary.chance)
        return self.first_cut + (self.marked_first_cut if likeliest.is_marked else 0)

    def copy_chance(self, chance: float, *, is_from_context: bool) -> float:
        score = self.copy * log_odds(chance) + self.any_copy + (self.from_context if is_from_context else 0)
        return chance_of(score)


UNCALIBRATED = Weights(cut=1, asking=0, any_cut=0, first_cut=0, marked_first_cut=0, copy=1, any_copy=0, from_context=0)
# A folder of format 1 has no weights. With these, an even chance falls where its thresholds were: 0.55 for a cut,
# 0.9 for a first cut that is not marked, and 0.25 for a copy.
FORMAT_1 = UNCALIBRATED._replace(any_cut=-0.2, first_cut=-2, marked_first_cut=2, any_copy=1.1)


def stored_weights(folder_format: int, description: dict[str, Any]) -> Weights:
    return FORMAT_1 if folder_format == 1 else Weights(**description["weights"])


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - CERTAIN), CERTAIN)
    return math.log(chance / (1 - chance))


def chance_of(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)


class Readings:
    def __init__(self, boundaries: Sequence[Boundary], weights: Weights) -> None:
        self.boundaries = boundaries
        self.weights = weights
        self._chances = [chance_of(weights.cut_score(boundary)) for boundary in boundaries]
        uncut = math.prod(1 - chance for chance in self._chances)
        odds = math.exp(weights.split_score(boundaries)) if boundaries else 0.0
        total = uncut + odds * (1 - uncut)
        self.whole = uncut / total  # the chance that the message is one request
        self._scale = odds / total

    def likeliest_cuts(self) -> list[Boundary]:
        """Those that are likelier made than not, over all readings; or else the likeliest one."""
        likeliest = max(self._chances)
        pairs = zip(self.boundaries, self._chances, strict=True)
        return [boundary for boundary, chance in pairs if chance == likeliest or self._scale * chance >= 0.5]

    def confidence(self, opening: Boundary | None, closing: Boundary | None) -> float:
        """That a request runs between these two, as the chance of its least sure decision to cut or not to cut.

        None is the message's own edge.
        """
        first = self.boundaries.index(opening) if opening else -1
        last = self.boundaries.index(closing) if closing else len(self.boundaries)
        cuts = [self._scale * chance for chance in self._chances]  # each over all readings
        edges = [cuts[at] for at in (first, last) if 0 <= at < len(cuts)]
        return min([1.0, *edges, *(1 - cut for cut in cuts[first + 1 : last])])

    def chance_of_reading(self, cuts: Sequence[Boundary]) -> float:
        if not cuts:
            return self.whole
        pairs = zip(self.boundaries, self._chances, strict=True)
        return self._scale * math.prod(chance if boundary in cuts else 1 - chance for boundary, chance in pairs)

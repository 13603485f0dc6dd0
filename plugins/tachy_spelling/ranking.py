"""What the ONNX ranker sees of the positions where the trigrams are in doubt."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_models import ModelFolder
from tachy_spelling.lattice import WIDTH, Lattice, fixed_histories
from tachy_spelling.lexicon import BOUNDARY, CLASSES
from tachy_spelling.ngrams import Ids, LanguageModel

CERTAIN = 0.99
_COLUMNS, _NEIGHBOURS = np.arange(WIDTH), np.arange(-2, 3)[:, None]
_LOGS, _FEATURES = 8, 14


def windows(before: Ids, after: Ids, positions: Ids) -> Ids:
    steps = np.arange(1, 11)
    sides, at = np.empty((len(positions), 2, len(steps)), np.int64), positions[:, None]
    sides[:, 0], sides[:, 1] = before.take(at - steps, mode="clip"), after.take(at + steps, mode="clip")
    sides[np.logical_or.accumulate(sides == BOUNDARY, axis=2)] = BOUNDARY
    return sides


class Doubtful(NamedTuple):
    """Positions; for each, WIDTH reading numbers; which of those exist; and every position's likeliest reading."""

    positions: Ids
    readings: Ids
    exists: NDArray[np.bool_]
    best: Ids


def doubtful(lattice: Lattice, certain: float = CERTAIN) -> Doubtful | None:
    (positions,) = (np.maximum.reduceat(lattice.probability, lattice.starts[:-1]) < certain).nonzero()
    if not len(positions):
        return None
    if len(positions) == 1:  # one row would take another kernel, whose last digits differ from a batch's
        positions = positions.repeat(2)
    firsts = lattice.starts.take(positions)[:, None]
    exists = firsts + _COLUMNS < lattice.starts.take(positions + 1)[:, None]
    return Doubtful(positions, firsts + _COLUMNS * exists, exists, lattice.best())


def ranker_inputs(lattice: Lattice, doubts: Doubtful, ngrams: LanguageModel) -> dict[str, NDArray[Any]]:
    """Each reading is scored between its neighbours' likeliest readings, by the three trigrams that it is in."""
    rows, (positions, readings, exists, best) = lattice.rows, doubts
    heads, tails, own = rows["head"].astype(np.int64), rows["tail"].astype(np.int64), readings[exists]
    at = lattice.position.take(own)
    around = best.take(at + _NEIGHBOURS)
    around[2] = own
    inner, last, words = fixed_histories(rows).take(around[1:4]), tails.take(around[:4]), heads.take(around[2:])
    words[2, words[1] == BOUNDARY] = BOUNDARY
    trigram, found, bigram = ngrams.trigram(np.where(inner < 0, last[:3], inner), last[1:], words)
    unigram = ngrams.unigram.take(words[:2])
    values = np.empty((_FEATURES, len(own)))
    values[0] = np.maximum(lattice.probability.take(own), 1e-7)
    values[1] = np.minimum(np.maximum(lattice.weight.take(own), 1e-14), 1)
    values[2], values[3:6], values[6:_LOGS] = unigram[0], trigram / bigram, bigram[:2] / unigram
    values[:_LOGS] = np.log(values[:_LOGS])
    values[_LOGS:] = *found, own == lattice.starts.take(at), rows["before_tail"].take(own) >= 0, words[0] < len(CLASSES)
    features = np.zeros((*readings.shape, _FEATURES), np.float32)
    features[exists] = values.T
    styles = np.empty((len(positions), lattice.styles.shape[1] + 2), np.float32)
    styles[:, :-2], styles[:, -2] = lattice.styles.take(positions, 0), lattice.english.take(positions)
    styles[:, -1] = [lattice.is_name[position] for position in positions.tolist()]
    return {
        "features": features,
        "words": heads.take(readings),
        "sources": rows["cause"].take(readings).astype(np.int64),
        "exists": exists,
        "styles": styles,
        "sides": windows(tails.take(best), heads.take(best), positions),
    }


class Ranker:
    def __init__(self, folder: ModelFolder) -> None:
        self._graph = folder.graph("ranker.onnx")

    def rank(self, lattice: Lattice, ngrams: LanguageModel) -> None:
        """Replace the trigrams' probabilities by the ranker's wherever they are in doubt."""
        if doubts := doubtful(lattice):
            (ranked,) = self._graph(ranker_inputs(lattice, doubts, ngrams))
            lattice.probability[doubts.readings[doubts.exists]] = ranked[doubts.exists]

"""What the ranker is shown of a doubtful position: its readings' features, its setting, and the words around it."""

from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lattice import WIDTH, Lattice, fixed_histories
from tachy_spelling.lexicon import BOUNDARY, CLASSES, MARKER, Lexicon
from tachy_spelling.ngrams import Floats, Ids, LanguageModel
from tachy_spelling.rows import NO_WORD
from tachy_spelling.windows import windows

SURE_NEIGHBOUR = 0.9  # a neighbour that is less sure is shown to the network only by its letters
NEIGHBOURHOOD = 2  # words on each side that share a trigram with a reading
AROUND = np.arange(-NEIGHBOURHOOD, NEIGHBOURHOOD + 1)[:, None]
LEAST_PROBABILITY = 1e-7
LEAST_WEIGHT = 1e-14
_COLUMNS = np.arange(WIDTH)
Inputs = dict[str, NDArray[Any]]


class Feature(IntEnum):
    """What the ranker knows of each reading. Those before IS_LISTED_0 are logarithms."""

    PROBABILITY = 0  # by the trigrams
    WEIGHT = auto()  # P(typed | reading)
    FREQUENCY = auto()
    # What each trigram that it is in adds to the bigram: the one that it ends, is inside of, and begins.
    TRIGRAM_0 = auto()
    TRIGRAM_1 = auto()
    TRIGRAM_2 = auto()
    # What each bigram that it is in adds to the word's frequency.
    BIGRAM_0 = auto()
    BIGRAM_1 = auto()
    IS_LISTED_0 = auto()
    IS_LISTED_1 = auto()
    IS_LISTED_2 = auto()
    IS_AS_TYPED = auto()
    IS_PHRASE = auto()
    IS_UNKNOWN = auto()


class View(NamedTuple):
    """What is believed so far, for each position."""

    best: Ids
    confidence: Floats

    @classmethod
    def of(cls, lattice: Lattice) -> "View":
        best = lattice.best()
        return cls(best, lattice.probability.take(best))


class Question(NamedTuple):
    positions: Ids
    readings: Ids  # WIDTH for each position
    exists: NDArray[np.bool_]  # which of those are more than padding

    @classmethod
    def about(cls, lattice: Lattice, positions: Ids) -> "Question":
        if len(positions) == 1:  # one row would take another kernel, whose last digits differ from a batch's
            positions = positions.repeat(2)
        firsts = lattice.starts.take(positions)[:, None]
        exists = firsts + _COLUMNS < lattice.starts.take(positions + 1)[:, None]
        return cls(positions, np.where(exists, firsts + _COLUMNS, firsts), exists)


class InputMaker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._size = len(lexicon.words)
        self._phrase_units = {}
        for unit, phrase in enumerate(lexicon.phrases, self._size):
            words = phrase.split()
            self._phrase_units[lexicon.id_of(words[0]), lexicon.id_of(words[-1])] = unit

    def inputs(self, lattice: Lattice, question: Question, view: View, prior: Floats, ngrams: LanguageModel) -> Inputs:
        """`prior` has each reading's probability by the trigrams."""
        positions, readings, exists = question
        heads = lattice.rows["head"].astype(np.int64)
        tails = lattice.rows["tail"].astype(np.int64)
        features = np.zeros((*readings.shape, len(Feature)), np.float32)
        features[exists] = _features(lattice, readings[exists], view.best, prior, ngrams).T

        units = heads.take(readings)
        is_phrase = features[..., Feature.IS_PHRASE] > 0
        if is_phrase.any():
            ends = zip(units[is_phrase].tolist(), tails.take(readings[is_phrase]).tolist(), strict=True)
            units[is_phrase] = [self._phrase_units.get(pair, pair[0]) for pair in ends]

        setting = np.empty((len(positions), lattice.styles.shape[1] + 2), np.float32)
        setting[:, :-2] = lattice.styles.take(positions, 0)
        setting[:, -2] = lattice.english.take(positions)
        setting[:, -1] = [lattice.is_name[position] for position in positions.tolist()]

        neighbours = np.array([tails.take(view.best), heads.take(view.best)])
        neighbours[:, view.confidence < SURE_NEIGHBOUR] += self._size  # the ids of bare letters follow those of words
        neighbours[:, lattice.passage_starts - 1] = MARKER
        return {
            "features": features,
            "units": units,
            "causes": lattice.rows["cause"].take(readings).astype(np.int64),
            "exists": exists,
            "setting": setting,
            "sides": windows(neighbours[0], neighbours[1], positions),
        }


def _features(lattice: Lattice, readings: Ids, best: Ids, prior: Floats, ngrams: LanguageModel) -> Floats:
    """A row for each feature. A reading is scored between its neighbours' likeliest readings."""
    positions = lattice.position.take(readings)
    # Five rows: two words before the reading, the reading, and two words after it.
    around = best.take(positions + AROUND)
    around[NEIGHBOURHOOD] = readings
    rows = lattice.rows.take(around)
    tails = rows["tail"].astype(np.int64)
    predicted = rows["head"][2:].astype(np.int64)
    predicted[2, predicted[1] == BOUNDARY] = BOUNDARY  # what follows the sentence has no say
    fixed = fixed_histories(rows[1:4])
    trigrams = ngrams.trigram(np.where(fixed == NO_WORD, tails[:3], fixed), tails[1:4], predicted)
    frequencies = ngrams.unigram.take(predicted[:2])

    values = np.empty((len(Feature), len(readings)))
    values[Feature.PROBABILITY] = np.maximum(prior.take(readings), LEAST_PROBABILITY)
    values[Feature.WEIGHT] = lattice.weight.take(readings).clip(LEAST_WEIGHT, 1)
    values[Feature.FREQUENCY] = frequencies[0]
    values[Feature.TRIGRAM_0 : Feature.BIGRAM_0] = trigrams.probability / trigrams.bigram
    values[Feature.BIGRAM_0 : Feature.IS_LISTED_0] = trigrams.bigram[:2] / frequencies
    values[: Feature.IS_LISTED_0] = np.log(values[: Feature.IS_LISTED_0])
    values[Feature.IS_LISTED_0 : Feature.IS_AS_TYPED] = trigrams.is_listed
    values[Feature.IS_AS_TYPED] = readings == lattice.starts.take(positions)
    values[Feature.IS_PHRASE] = rows["before_tail"][NEIGHBOURHOOD] != NO_WORD
    values[Feature.IS_UNKNOWN] = predicted[0] < len(CLASSES)
    return values

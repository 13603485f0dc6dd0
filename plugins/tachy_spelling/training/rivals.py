"""For each word of a model, the others that it may have been typed for."""

from typing import NamedTuple

import numpy as np

from tachy_spelling.candidates import CandidateFinder
from tachy_spelling.lexicon import WordIds
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.styles import Cause
from tachy_spelling.syllables import Syllable

_SLIPS = (Cause.MARKS, Cause.KEYBOARD, Cause.SPELLING)


class Rivals(NamedTuple):
    """A row for each word. Unused places have a chance of 0."""

    ids: Ids
    chances: Floats  # of typing the row's word for that rival


def find_rivals(words: WordIds, counts: Floats, width: int) -> Rivals:
    """The likeliest come first. The root of their `counts` gives rare words a chance."""
    syllables = [word for word in words.words if Syllable.parse(word).is_valid]
    finder = CandidateFinder(dict.fromkeys(syllables, 1.0), short_forms={})
    rivals = Rivals(np.zeros((len(counts), width), np.int64), np.zeros((len(counts), width)))
    for word in syllables:
        chance_of: dict[int, float] = {}
        for text, chance, cause in finder.find(word):
            if cause in _SLIPS and text in words.ids:
                chance_of[words.ids[text]] = max(chance, chance_of.get(words.ids[text], 0))
        likeliest = sorted(chance_of, key=lambda rival: -chance_of[rival] * counts[rival] ** 0.5)[:width]
        rivals.ids[words.ids[word], : len(likeliest)] = likeliest
        rivals.chances[words.ids[word], : len(likeliest)] = [chance_of[rival] for rival in likeliest]
    return rivals

"""Open a spelling folder of format 1, by turning its tables and its ranker's inputs into today's.

Its stored readings came from an older model of errors, so they are searched for instead, which is slower at first.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_models import ModelFolder
from tachy_spelling.language import table
from tachy_spelling.lexicon import BOUNDARY, MARKER, Lexicon
from tachy_spelling.ngrams import BIGRAM_STEP, NO_FAVOUR, Ngrams
from tachy_spelling.styles import Cause

REACH = 10  # words on each side
# It has no cause and no style for a typist who leaves out only tones.
_CAUSES = np.array([Cause.MARKS if cause is Cause.TONELESS else cause for cause in Cause])
_CAUSES = np.concatenate([_CAUSES, _CAUSES + len(Cause) - 1])
_STYLES = list(table("errors")["styles"])
_TONELESS = _STYLES.index("toneless")
_PARTIAL = _STYLES.index("partial")


def lexicon_of(folder: ModelFolder) -> Lexicon:
    """The lists of names that it lacks are the shipped model's."""
    shipped = ModelFolder("spelling").json("lexicon.json")
    return Lexicon({**shipped, "phrases": [], **folder.json("lexicon.json")})


def ngrams_of(folder: ModelFolder) -> Ngrams:
    """Its bigram costs are those of whole probabilities, and no words share a row."""
    old = folder.arrays("ngrams.npz")
    after_anything = old["unigram_backoff"].astype(np.int16)
    favour = old["bigram_costs"] - after_anything[old["bigram_words"]]
    arrays = {
        "unigram": np.exp(-BIGRAM_STEP * old["unigram"]),
        "after_anything": np.exp(-BIGRAM_STEP * after_anything),
        "bigram_places": np.arange(len(after_anything)),
        "bigram_backoff": _as_costs(old["bigram_backoff"]),
        "bigram_counts": old["bigram_counts"],
        "bigram_columns": old["bigram_words"],
        "bigram_costs": _as_costs(favour),
        "trigram": old["trigram"],
    }
    return Ngrams(arrays)


def _as_costs(favour: NDArray[Any]) -> NDArray[np.uint8]:
    return (favour.astype(np.int16) + NO_FAVOUR).clip(0, 255).astype(np.uint8)


class RankerGraph:
    def __init__(self, folder: ModelFolder, lexicon: Lexicon) -> None:
        self._graph = folder.graph("ranker.onnx")
        self._words = len(lexicon.words)

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        setting = inputs["setting"].copy()
        setting[:, _PARTIAL] += setting[:, _TONELESS]
        # It sees every neighbour as a word, and nothing past the sentence.
        sides = inputs["sides"][..., :REACH] % self._words
        sides[np.logical_or.accumulate((sides == BOUNDARY) | (sides == MARKER), axis=2)] = BOUNDARY
        old_inputs = {
            "features": inputs["features"],
            "words": inputs["units"],
            "sources": _CAUSES.take(inputs["causes"]),
            "exists": inputs["exists"],
            "styles": np.delete(setting, _TONELESS, 1),
            "sides": sides,
        }
        return self._graph(old_inputs)

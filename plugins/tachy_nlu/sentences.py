"""Texts as a trained model reads them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tachy_models import ModelFolder
from tachy_models.reading import word_texts
from tachy_models.scores import Scores
from tachy_models.tagger import Tagger
from tachy_nlu.hints import Hints, Marks

ENCODER_FILES = ("tagger.onnx", "tagger.json")


class Sentence(NamedTuple):
    text: str
    tokens: list[str]
    marks: Marks  # empty if the user gave no hints
    vector: Scores  # of unit length, so that a product is a cosine
    states: Scores  # a row for each word, which knows the words around it
    peaks: Scores  # the highest value in each column of the states, which one telling word can set


class Encoder:
    """The small network that gives a sentence, and each of its words, a vector."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger = Tagger(folder)

    def read(self, texts: Sequence[str], hints: Hints | None = None) -> dict[int, Sentence]:
        """The texts that have a word, by their numbers and in order."""
        tokens = [word_texts(text) for text in texts]
        sentences = {}
        for numbers, (vectors, states) in self._tagger.run(tokens):
            peaks = np.maximum.reduce(states, axis=1)
            for row, number in enumerate(numbers):
                text = texts[number]
                marks = hints.marks(text) if hints else ()
                sentences[number] = Sentence(text, tokens[number], marks, vectors[row], states[row], peaks[row])
        return dict(sorted(sentences.items()))

    def vectors(self, sentences: Sequence[Sequence[str]]) -> Scores:
        """A row for each list of words, none of which may be empty."""
        rows: dict[int, Scores] = {}
        for numbers, (vectors, _) in self._tagger.run(sentences):
            rows.update(zip(numbers, vectors, strict=True))
        return np.array([rows[number] for number in range(len(sentences))])

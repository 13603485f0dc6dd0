"""Examples as the model will meet them: corrected, cut into words, and encoded."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from tachy import Correction, Result
from tachy_models.reading import find_words
from tachy_models.scores import Scores
from tachy_nlu.encoder import Encoder
from tachy_nlu.features import Hints
from tachy_toolkit.labelled.datasets import Example


class Sentence(NamedTuple):
    example: Example
    words: list[re.Match[str]]
    marks: list[list[str]]
    vector: Scores

    @property
    def texts(self) -> list[str]:
        return [word[0] for word in self.words]


def encode(example: Example, hints: Hints, encoder: Encoder) -> Sentence:
    words = find_words(example.text)
    return Sentence(example, words, hints.marks(example.text, words), encoder.vector(word[0] for word in words))


def as_corrected(example: Example, result: Result) -> Example:
    """The example in its corrected spelling. A slot whose value only repeats its text has none."""
    fixes = result.corrections
    slots = [
        slot._replace(
            start=_moved(slot.start, fixes, is_end=False),
            end=_moved(slot.end, fixes, is_end=True),
            value=None if slot.value == example.text[slot.start : slot.end] else slot.value,
        )
        for slot in example.slots
    ]
    return Example(result.corrected, example.intent, slots)


def _moved(offset: int, fixes: Sequence[Correction], *, is_end: bool) -> int:
    """An offset inside a correction moves to its edge."""
    begun = fixes[: bisect_left(fixes, offset, key=lambda fix: fix.start)]
    if begun and begun[-1].end > offset:
        offset, begun = (begun[-1].end, begun) if is_end else (begun[-1].start, begun[:-1])
    return offset + sum(len(fix.replacement) - len(fix.original) for fix in begun)

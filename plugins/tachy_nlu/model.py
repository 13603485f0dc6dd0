"""Read an intent and slots off the tagger's scores."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tachy import Intent, Slot, Understanding
from tachy_models import ModelFolder
from tachy_models.tagger import Scores, Tagger
from tachy_models.words import TOKEN, is_word

OUTSIDE, BEGIN, INSIDE = range(3)


class NluModel:
    """The graph scores the intents and then null; and for each word O, every B- tag, and every I- tag."""

    def __init__(self, path: Path | None, min_confidence: float) -> None:
        self._tagger = Tagger(ModelFolder("nlu", path))
        self._intents: list[str] = self._tagger.description["intents"]
        self._slots: list[str] = self._tagger.description["slots"]
        self._min_confidence = min_confidence

    def understand(self, texts: Sequence[str]) -> list[Understanding | None]:
        """None where no intent fits."""
        words = [_words(text) for text in texts]
        answers: list[Understanding | None] = [None] * len(texts)
        for numbers, scores in self._tagger.run([[word[0] for word in sentence] for sentence in words]):
            intents, tags = map(_softmax, scores)
            edges = np.add.reduceat(tags, [0, 1, 1 + len(self._slots)], axis=-1).argmax(-1).tolist()
            choices = zip(numbers, intents.argmax(-1).tolist(), intents.max(-1).tolist(), strict=True)
            for row, (number, best, confidence) in enumerate(choices):
                if best < len(self._intents) and confidence >= self._min_confidence:
                    intent = Intent(self._intents[best], round(confidence, 3))
                    answers[number] = Understanding(intent, self._read_slots(words[number], edges[row], tags[row]))
        return answers

    def _read_slots(self, words: list[re.Match[str]], edges: list[int], tags: Scores) -> list[Slot]:
        """Find each slot's extent first, then let all its words vote on the type."""
        extents: list[list[int]] = []
        for at, edge in enumerate(edges):
            if edge == INSIDE and extents and extents[-1][1] == at - 1:
                extents[-1][1] = at
            elif edge != OUTSIDE:
                extents.append([at, at])
        slots = []
        for first, last in extents:
            votes = tags[first : last + 1, 1:].reshape(-1, len(self._slots)).sum(0)
            slots.append(Slot(self._slots[votes.argmax()], words[first].start(), words[last].end()))
        return slots


def _words(text: str) -> list[re.Match[str]]:
    words = [match for match in TOKEN.finditer(text.replace("_", " ")) if is_word(match[0])]
    return words if any(word[0].isalpha() for word in words) else []


def _softmax(scores: Scores) -> Scores:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Scores = raised / raised.sum(-1, keepdims=True)
    return shares

"""The shipped kind of model: one distilled network for the intent and the slots."""

import re
from collections.abc import Sequence

import numpy as np

from tachy import Slot, Understanding
from tachy_models import ModelFolder
from tachy_models.reading import NOTHING, Answer, best_path, find_words, penalty, rank
from tachy_models.scores import Scores, softmax
from tachy_models.tagger import Tagger
from tachy_models.words import unaccent
from tachy_toolkit.labelled.tags import extents

FAINT = 0.02  # a tag below this chance at every word is not searched


class TaggerModel:
    """The graph gives the chance of each intent and then of null; and each word's scores for O, B- tags and I- tags."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger = Tagger(folder)
        self._intents: list[str] = self._tagger.description["intents"]
        self._tags = ["O", *(f"{edge}-{slot}" for edge in "BI" for slot in self._tagger.description["slots"])]
        self._transitions = np.array([[penalty(old, new) for new in self._tags] for old in self._tags], np.float32)

    def understand(self, texts: Sequence[str]) -> list[Answer]:
        """Numbers and codes alone have no intent among the shipped ones."""
        words = list(map(find_words, texts))
        sentences = [[word[0] for word in found] for found in words]
        sentences = [tokens if any(unaccent(token).isalpha() for token in tokens) else [] for tokens in sentences]
        answers = [NOTHING] * len(texts)
        for numbers, (intents, tags) in self._tagger.run(sentences):
            for row, (number, path) in enumerate(zip(numbers, tags.argmax(-1).tolist(), strict=True)):
                intent, ranking = rank(intents[row], self._intents)
                slots = self._slots(words[number], path, tags[row]) if intent and any(path) else []
                answers[number] = (Understanding(intent, slots, ranking), [])
        return answers

    def _slots(self, words: list[re.Match[str]], path: list[int], scores: Scores) -> list[Slot]:
        """`path` has each word's best tag. Only if those cannot follow each other is a search needed."""
        if any(map(self._transitions.item, [0, *path], path)):
            is_live = softmax(scores).max(0) >= FAINT
            is_live[0] = True
            (live,) = is_live.nonzero()
            transitions = self._transitions.take(live, 0).take(live, 1)
            path = live.take(best_path(scores.take(live, 1), transitions, transitions[0])).tolist()
        runs = extents([self._tags[tag] for tag in path])
        return [Slot(label, words[first].start(), words[last].end()) for label, first, last in runs]

"""The shipped kind of model: one distilled network for the intent and the slots."""

import re
from collections.abc import Sequence

import numpy as np

from tachy import Slot, Understanding
from tachy_models import ModelFolder
from tachy_models.tagger import Scores, Tagger
from tachy_nlu.reading import NOTHING, Answer, best_path, extents, find_words, rank, softmax

FAINT = 0.02  # a tag below this chance at every word is not searched


class TaggerModel:
    """The graph scores the intents and then null; and for each word O, every B- tag, and every I- tag."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger = Tagger(folder)
        self._intents: list[str] = self._tagger.description["intents"]
        self._sharpness: float = self._tagger.description["sharpness"]
        self._tags = ["O", *(f"{edge}-{slot}" for edge in "BI" for slot in self._tagger.description["slots"])]
        # An I- tag only ever continues its own slot.
        self._openings = np.array([-20 * tag.startswith("I-") for tag in self._tags], np.float32)
        continues = np.array([[before[2:] == tag[2:] for tag in self._tags] for before in self._tags])
        self._transitions = np.where(continues, 0, self._openings)

    def understand(self, texts: Sequence[str]) -> list[Answer]:
        """Numbers and codes alone have no intent among the shipped ones."""
        words = [found if any(word[0].isalpha() for word in found) else [] for found in map(find_words, texts)]
        answers = [NOTHING] * len(texts)
        for numbers, (intents, tags) in self._tagger.run([[word[0] for word in sentence] for sentence in words]):
            for number, chances, tag_chances in zip(
                numbers, softmax(intents * self._sharpness), softmax(tags), strict=True
            ):
                intent, ranking = rank(chances, self._intents)
                slots = self._slots(words[number], tag_chances) if intent else []
                answers[number] = (Understanding(intent, slots, ranking), [])
        return answers

    def _slots(self, words: list[re.Match[str]], chances: Scores) -> list[Slot]:
        path = chances.argmax(-1).tolist()
        if self._openings[path[0]] or self._transitions[path[:-1], path[1:]].any():
            live = np.flatnonzero((chances.max(0) >= FAINT) | (np.arange(len(self._tags)) == 0))
            scores = np.log(chances[:, live] + 1e-9)
            path = live[best_path(scores, self._transitions[np.ix_(live, live)], self._openings[live])].tolist()
        runs = extents([self._tags[tag] for tag in path])
        return [Slot(label, words[first].start(), words[last].end()) for label, first, last in runs]

"""Linear heads over a Sentence-BERT vector and n-grams, and a CRF for the slots."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tachy import Slot, Understanding
from tachy_models import ModelFolder
from tachy_models.reading import best_path, find_words, penalty, rank
from tachy_models.scores import Scores
from tachy_nlu.examples import Examples
from tachy_nlu.first_format.encoder import SentenceBert
from tachy_nlu.first_format.features import gram_counts, weighted, word_features
from tachy_nlu.hints import Hints, Marks, resolved
from tachy_toolkit.labelled.tags import extents

RANKED = 5  # intents, as these folders have always given


class _Crf:
    """A tag's label is a number into `labels`, each an entity and a role. `weights` lists a feature's tags."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        self._tags = content["tags"]
        self._labels = content["labels"]
        self._weights = content["weights"]
        self._synonyms = content["synonyms"]
        self._transitions = np.array(content["transitions"], np.float32)
        self._openings = np.array([penalty("O", tag) for tag in self._tags], np.float32)

    def slots(self, words: Sequence[re.Match[str]], marks: Marks, intent: str) -> list[Slot]:
        if not self._labels:
            return []
        tokens = [word[0] for word in words]
        emissions = np.zeros((len(words), len(self._tags)), np.float32)
        for at, features in enumerate(word_features(tokens, marks, intent)):
            pairs = [pair for feature in features for pair in self._weights.get(feature, ())]
            if pairs:
                tags, weights = zip(*pairs, strict=True)
                emissions[at] = np.bincount(tags, weights, len(self._tags))
        path = best_path(emissions, self._transitions, self._openings)
        slots = []
        for label, first, last in extents([self._tags[tag] for tag in path]):
            entity, role = self._labels[int(label)]
            value = resolved(self._synonyms, entity, tokens[first : last + 1])
            slots.append(Slot(entity, words[first].start(), words[last].end(), value, role))
        return slots


class FirstFormatModel:
    def __init__(self, folder: ModelFolder) -> None:
        content = folder.json("intents.json")
        self._folder = folder
        self._intents = content["intents"]
        self._grams = content["grams"]
        self._rarest = content["rarest"]
        self._hints = Hints(content["lookups"], content["regexes"])
        self._encoder = SentenceBert(folder)
        self._heads = folder.graph("intents.onnx")
        self._tagger = _Crf(folder.json("slots.json"))

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        return [self._understand(text) for text in texts]

    def _understand(self, text: str) -> Understanding:
        words = find_words(text)
        if not words:
            return Understanding()
        tokens = [word[0] for word in words]
        marks = self._hints.marks(text)
        ids, values = weighted(gram_counts(tokens, marks), self._grams, self._rarest)
        inputs: dict[str, Any] = {
            "grams": np.array(ids, np.int64),
            "values": np.array(values, np.float32),
            "vector": self._encoder.vector(tokens),
        }
        intent, ranking = rank(self._heads(inputs)[0], self._intents)
        slots = self._tagger.slots(words, marks, intent.name) if intent else []
        return Understanding(intent, slots, ranking[:RANKED])

    def examples(self) -> Examples:
        with self._folder.reading() as folder:
            vectors = folder.arrays("examples.npz")["vectors"].astype(np.float32)
            return Examples(folder.json("examples.json")["examples"], vectors, self._vectors)

    def _vectors(self, sentences: Sequence[Sequence[str]]) -> Scores:
        return np.array([self._encoder.vector(tokens) for tokens in sentences])

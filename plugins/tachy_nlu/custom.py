"""A model from `tachy train nlu`: linear heads over sentence vectors and n-grams, and a CRF for the slots."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tachy import Slot, Understanding
from tachy_models import ModelFolder
from tachy_models.reading import NOTHING, Answer, best_path, find_words, penalty, rank
from tachy_models.scores import Scores
from tachy_nlu.encoder import Encoder
from tachy_nlu.features import Hints, gram_counts, phrase_key, weighted, word_features
from tachy_toolkit.labelled.tags import extents


class SlotTagger:
    """A tag's label is a number into `labels`, each an entity and a role. `weights` lists a feature's tags."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        self._tags, self._labels, self._weights = content["tags"], content["labels"], content["weights"]
        self._synonyms: Mapping[str, Any] = content["synonyms"]
        self._transitions = np.array(content["transitions"], np.float32)
        self._openings = np.array([penalty("O", tag) for tag in self._tags], np.float32)

    def slots(self, words: Sequence[re.Match[str]], marks: Sequence[Sequence[str]], intent: str) -> list[Slot]:
        if not self._labels:
            return []
        texts = [word[0] for word in words]
        emissions = np.zeros((len(words), len(self._tags)), np.float32)
        for at, features in enumerate(word_features(texts, marks, intent)):
            if pairs := [pair for feature in features for pair in self._weights.get(feature, ())]:
                tags, weights = zip(*pairs, strict=True)
                emissions[at] = np.bincount(tags, weights, len(self._tags))
        slots = []
        for label, first, last in extents(
            [self._tags[t] for t in best_path(emissions, self._transitions, self._openings)]
        ):
            entity, role = self._labels[int(label)]
            key = phrase_key(texts[first : last + 1])
            value = self._synonyms.get(f"{entity}:{key}", self._synonyms.get(f":{key}"))
            slots.append(Slot(entity, words[first].start(), words[last].end(), value, role))
        return slots


class CustomModel:
    def __init__(self, folder: ModelFolder, explain: int) -> None:
        content = folder.json("intents.json")
        self._intents, self._grams, self._rarest = content["intents"], content["grams"], content["rarest"]
        self._hints = Hints(content["lookups"], content["regexes"])
        self._encoder, self._heads = Encoder(folder), folder.graph("intents.onnx")
        self._tagger, self._explain = SlotTagger(folder.json("slots.json")), explain
        if explain:
            self._examples = folder.json("examples.json")["examples"]
            self._vectors = folder.arrays("examples.npz")["vectors"].astype(np.float32)

    def understand(self, texts: Sequence[str]) -> list[Answer]:
        return list(map(self._understand, texts))

    def _understand(self, text: str) -> Answer:
        if not (words := find_words(text)):
            return NOTHING
        marks, vector = self._hints.marks(text, words), self._encoder.vector(word[0] for word in words)
        ids, values = weighted(gram_counts([word[0] for word in words], marks), self._grams, self._rarest)
        inputs: dict[str, Any] = {
            "grams": np.array(ids, np.int64),
            "values": np.array(values, np.float32),
            "vector": vector,
        }
        intent, ranking = rank(self._heads(inputs)[0], self._intents)
        slots = self._tagger.slots(words, marks, intent.name) if intent else []
        return Understanding(intent, slots, ranking), self._nearest(vector) if self._explain else []

    def _nearest(self, vector: Scores) -> list[dict[str, Any]]:
        cosines = self._vectors @ vector
        return [
            {"text": self._examples[at][0], "intent": self._examples[at][1], "similarity": round(float(cosines[at]), 3)}
            for at in (-cosines).argsort(kind="stable")[: self._explain]
        ]

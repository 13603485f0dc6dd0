"""A trained model's slot tagger."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tachy import Slot
from tachy_models import ModelFolder
from tachy_models.reading import find_words, likely_paths, tag_names
from tachy_models.tagger import BATCH_TOKENS
from tachy_nlu.codes import rows_of
from tachy_nlu.hints import resolved
from tachy_nlu.sentences import Sentence
from tachy_nlu.slot_features import dense_inputs, feature_codes
from tachy_toolkit.labelled.tags import extents


def equally_long(sentences: Sequence[Sentence], most_words: int) -> Iterator[list[int]]:
    """The sentences' numbers, in batches that need no padding."""
    by_length = defaultdict(list)
    for number, sentence in enumerate(sentences):
        by_length[len(sentence.tokens)].append(number)
    for length, numbers in by_length.items():
        size = max(most_words // length, 1)
        for at in range(0, len(numbers), size):
            yield numbers[at : at + size]


class SlotTagger:
    """The graph scores each word's tags. A tag's label is a number into `labels`: an entity, a role and a group."""

    def __init__(self, folder: ModelFolder) -> None:
        description = folder.json("slots.json")
        self._labels = description["labels"]
        self._synonyms = description["synonyms"]
        self._mark_numbers = {mark: number for number, mark in enumerate(description["marks"])}
        self._tags = tag_names([str(number) for number in range(len(self._labels))])
        arrays = folder.arrays("slots.npz")
        self._codes = arrays["codes"].astype(np.int64)
        self._transitions = arrays["transitions"]
        self._graph = folder.graph("slots.onnx")

    def slots(self, sentences: Sequence[Sentence], intents: Sequence[str]) -> list[list[Slot]]:
        found: list[list[Slot]] = [[] for _ in sentences]
        for numbers in equally_long(sentences, BATCH_TOKENS):
            batch = [sentences[number] for number in numbers]
            codes = feature_codes(batch, [intents[number] for number in numbers])
            dense = dense_inputs(batch, self._mark_numbers)
            (emissions,) = self._graph({"dense": dense, "rows": rows_of(codes, self._codes)})
            for number, path in zip(numbers, likely_paths(emissions, self._transitions), strict=True):
                if any(path):
                    found[number] = self._read_off(sentences[number], path)
        return found

    def _read_off(self, sentence: Sentence, path: list[int]) -> list[Slot]:
        words = find_words(sentence.text)
        slots = []
        for label, first, last in extents([self._tags[tag] for tag in path]):
            entity, role, group = self._labels[int(label)]
            value = resolved(self._synonyms, entity, sentence.tokens[first : last + 1])
            slots.append(Slot(entity, words[first].start(), words[last].end(), value, role, group))
        return slots

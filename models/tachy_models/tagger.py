"""Run an ONNX tagger over many token sequences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from tachy_models.folder import ModelFolder
from tachy_models.scores import Scores
from tachy_models.words import WordFeatures

BATCH_TOKENS = 400  # few enough for the states to stay in the processor's cache
_IS_EARLIER = -1  # the feature that marks a token of an earlier turn


class Tagger:
    """`tagger.onnx`, with the word list and labels in `tagger.json`. Both names may have a `prefix`."""

    def __init__(self, folder: ModelFolder, prefix: str = "") -> None:
        self.description = folder.json(f"{prefix}tagger.json")
        self._features = WordFeatures(self.description["words"]).of
        self._graph = folder.graph(f"{prefix}tagger.onnx")

    def run(
        self, sentences: Sequence[Sequence[str]], context_lengths: Sequence[int] = ()
    ) -> Iterator[tuple[list[int], list[Scores]]]:
        """Yield the numbers of some sentences, and the graph's outputs with a row for each.

        Equally long sentences run together. Nothing is padded, so a sentence's scores do not
        depend on its company. Empty sentences are left out. A sentence's first
        `context_lengths` tokens are marked as earlier turns.
        """
        has_context = any(context_lengths)
        by_length = defaultdict(list)
        for number, tokens in enumerate(sentences):
            if tokens:
                by_length[len(tokens)].append(number)
        for length, group in by_length.items():
            rows = max(BATCH_TOKENS // length, 1)
            for at in range(0, len(group), rows):
                numbers = group[at : at + rows]
                all_tokens = chain.from_iterable([sentences[number] for number in numbers])
                packed = bytearray().join(map(self._features, all_tokens))
                features = np.frombuffer(packed, np.int64).reshape(len(numbers), length, -1)
                if has_context:
                    for row, number in enumerate(numbers):
                        features[row, : context_lengths[number], _IS_EARLIER] = 1
                yield numbers, self._graph({"features": features})

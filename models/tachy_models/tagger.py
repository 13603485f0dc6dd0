"""Run an ONNX tagger over many token sequences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tachy_models.folder import ModelFolder
from tachy_models.words import WordFeatures

Scores = NDArray[np.float32]
BATCH_AREA = 40_000  # rows times length squared, which bounds a pointer's memory


class Tagger:
    """`tagger.onnx`, with the word list and labels in `tagger.json`."""

    def __init__(self, folder: ModelFolder) -> None:
        self.description = folder.json("tagger.json")
        self._features = WordFeatures(self.description["words"])
        self._session = folder.session("tagger.onnx")

    def run(
        self, sentences: Sequence[Sequence[str]], context_lengths: Sequence[int] | None = None
    ) -> Iterator[tuple[list[int], list[Scores]]]:
        """Yield the numbers of some sentences, and the graph's outputs with a row for each.

        Equally long sentences run together. Nothing is padded, so a sentence's scores do not
        depend on its company. Empty sentences are left out. A sentence's first
        `context_lengths` tokens are marked as earlier turns.
        """
        by_length = defaultdict(list)
        for number, tokens in enumerate(sentences):
            if tokens:
                by_length[len(tokens)].append(number)
        for length, group in by_length.items():
            rows = max(BATCH_AREA // length**2, 1)
            for at in range(0, len(group), rows):
                numbers = group[at : at + rows]
                features = np.zeros((len(numbers), length, 4), dtype=np.int64)
                features[..., :3] = [[self._features.of(token) for token in sentences[number]] for number in numbers]
                for row, number in enumerate(numbers if context_lengths else ()):
                    features[row, : context_lengths[number] if context_lengths else 0, 3] = 1
                yield numbers, self._session.run(None, {"features": features})

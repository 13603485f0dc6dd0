"""The folder's own Sentence-BERT. Its vectors have unit length, so that a product is a cosine."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from tachy_models import ModelFolder
from tachy_models.scores import Scores

MOST_PIECES = 128


class SentenceBert:
    def __init__(self, folder: ModelFolder) -> None:
        self._graph = folder.graph("encoder.onnx")
        self._tokenizer = Tokenizer.from_buffer(folder.read("tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_PIECES)

    def vector(self, words: Sequence[str]) -> Scores:
        """Sentences run one at a time, since int8 arithmetic in a batch would depend on the rest of it."""
        ids = np.array(self._tokenizer.encode(" ".join(words).lower()).ids, dtype=np.int64)
        vector: Scores = self._graph({"ids": ids})[0]
        return vector

"""A word's readings, packed so that the decoder can join and score those of many words at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.void]
NO_WORD = -1
# A reading is one word or a phrase. It has up to two explanations, each a cause and a chance.
ROW = np.dtype(
    [
        ("chance", "<f4"),
        ("other_chance", "<f4"),
        ("text", "<i4"),  # its place in a list of texts
        ("head", "<i2"),  # the first word
        ("tail", "<i2"),  # the last word
        ("before_tail", "<i2"),  # the word before the last, or NO_WORD
        ("cause", "u1"),
        ("other_cause", "u1"),
    ]
)


class Readings(NamedTuple):
    rows: bytes  # ROW records, of which the first is the word as typed
    size: int
    evidence: bytes  # for each style of typing, the log-likelihood of this word
    texts: Sequence[str]
    is_common: bool
    is_name: bool = False

    def array(self) -> Rows:
        return np.frombuffer(self.rows, ROW)

    def text(self, index: int) -> str:
        return self.texts[int(self.array()["text"][index])]


class StoredReadings:
    """The readings of common words, which were searched for when the model was built."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._texts = arrays["texts"].tobytes().decode().split("\n")
        self._rows = arrays["rows"].tobytes()
        self._starts: list[int] = arrays["starts"].tolist()
        self._evidence = arrays["evidence"].astype(np.float64)
        self._is_common: list[bool] = arrays["is_common"].tolist()
        # The words come first among the texts.
        self.numbers = dict(zip(self._texts, range(len(self._is_common)), strict=False))

    def get(self, word: str) -> Readings | None:
        number = self.numbers.get(word)
        if number is None:
            return None
        start = self._starts[number]
        end = self._starts[number + 1]
        rows = self._rows[start * ROW.itemsize : end * ROW.itemsize]
        return Readings(rows, end - start, self._evidence[number].tobytes(), self._texts, self._is_common[number])

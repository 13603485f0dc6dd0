"""Text as an array of numbers, so that a corpus is cut into tokens only once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_models.words import TOKEN
from tachy_spelling.lexicon import BOUNDARY, MARKER, WordIds

Stream = NDArray[np.int16]  # word ids, with MARKER before the first line and after each
LINE_END = 0  # the number of the token "\n"
_LINES_AT_ONCE = 10_000
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,!?;:)])")


@dataclass
class Text:
    """Lines of tokens, each line followed by LINE_END. `numbers` index `tokens`."""

    tokens: list[str]
    numbers: NDArray[np.int32]

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Text":
        number_of = defaultdict(count(LINE_END + 1).__next__, {"\n": LINE_END})
        single_lines = (line.replace("\n", ". ") for line in lines)
        chunks = [np.zeros(0, np.int32)]
        while chunk := list(islice(single_lines, _LINES_AT_ONCE)):
            tokens = TOKEN.findall("\n".join(chunk) + "\n")
            chunks.append(np.fromiter(map(number_of.__getitem__, tokens), np.int32, len(tokens)))
        return cls(list(number_of), np.concatenate(chunks))

    def lines(self) -> list[str]:
        """The spaces around punctuation are only the usual ones."""
        text = " ".join(map(self.tokens.__getitem__, self.numbers.tolist()))
        return [line.strip() for line in _SPACE_BEFORE_MARK.sub("", text).split("\n")[:-1]]

    def select(self, is_chosen: NDArray[np.bool_]) -> "Text":
        """Some of its lines. `is_chosen` has an entry for each."""
        lengths = np.diff(np.flatnonzero(self.numbers == LINE_END), prepend=-1)
        return Text(self.tokens, self.numbers[is_chosen.repeat(lengths)])

    def map(self, function: Callable[[str], Any], dtype: type[np.generic]) -> NDArray[Any]:
        """A value for each token in turn."""
        return np.array(list(map(function, self.tokens)), dtype)[self.numbers]

    def counts(self, where: NDArray[np.bool_] | None = None) -> Counter[str]:
        totals = np.bincount(self.numbers if where is None else self.numbers[where], minlength=len(self.tokens))
        return Counter({token: total for token, total in zip(self.tokens, totals.tolist(), strict=True) if total})

    def stream(self, words: WordIds) -> Stream:
        ids = self.map(lambda token: MARKER if token == "\n" else words.id_of(token), np.int16)
        return np.append(np.int16(MARKER), ids)


def joined(texts: Sequence[Text], words: WordIds) -> Stream:
    streams = [text.stream(words) for text in texts]
    return np.concatenate([streams[0], *(stream[1:] for stream in streams[1:])])


def as_sentences(stream: Stream) -> Stream:
    """The same words with exactly one boundary around each sentence, as the trigrams count them."""
    is_boundary = (stream == MARKER) | (stream == BOUNDARY)
    is_repeat = np.append(False, is_boundary[1:] & is_boundary[:-1])
    sentences: Stream = np.where(is_boundary, np.int16(BOUNDARY), stream)[~is_repeat]
    return sentences

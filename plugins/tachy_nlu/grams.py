"""A sentence's words, pairs of words and runs of letters, weighted by TF-IDF."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tachy_models.memo import TokenMemo
from tachy_models.scores import Scores
from tachy_nlu.codes import CODE_BITS, Codes, code_of, rows_of
from tachy_nlu.forms import forms_of
from tachy_nlu.sentences import Sentence

# Grams of words and grams of letters are two kinds, which weigh the same in all. A code's last bit tells them apart.
KINDS = 2


def _word_code(name: str) -> int:
    return code_of(name) & ~1


def _letter_code(gram: str) -> int:
    return code_of(gram) | 1


def _own_codes(token: str) -> list[int]:
    forms = forms_of(token)
    return [_word_code(f"w {forms.key}"), _word_code(f"u {forms.bare}"), *map(_letter_code, forms.letter_grams)]


# Bytes take a fraction of the memory of a list, and join faster.
_packed_codes = TokenMemo(lambda token: np.array(_own_codes(token), np.uint32).tobytes())
_bare = TokenMemo(lambda token: forms_of(token).bare)


class Counts(NamedTuple):
    """An entry for each distinct gram of each sentence."""

    sentences: Codes
    codes: Codes
    counts: Codes


def count_grams(sentences: Sequence[Sentence]) -> Counts:
    packed = []
    for sentence in sentences:
        bare = ["^", *[_bare[token] for token in sentence.tokens], "$"]
        names = [f"p {left} {right}" for left, right in pairwise(bare)]
        names += [f"h {mark}" for marks in sentence.marks for mark in marks if mark.startswith("B")]
        shared = np.array([_word_code(name) for name in names], np.uint32).tobytes()
        packed.append(shared + b"".join([_packed_codes[token] for token in sentence.tokens]))
    codes = np.frombuffer(b"".join(packed), np.uint32)
    sizes = [len(own) // codes.itemsize for own in packed]
    numbers = np.arange(len(sentences)).repeat(sizes)
    entries, counts = np.unique(numbers << CODE_BITS | codes, return_counts=True)
    return Counts(entries >> CODE_BITS, entries % 2**CODE_BITS, counts)


class Grams(NamedTuple):
    """The sorted codes that a model knows, and their rarities (IDF). The last rarity is that of any other gram."""

    codes: Codes
    rarities: Scores

    def matrix(self, counts: Counts) -> sparse.csr_array:
        """A row of unit length for each sentence. The last column gathers the unknown grams."""
        columns = rows_of(counts.codes, self.codes)
        weights = (1 + np.log(counts.counts)) * self.rarities[columns]
        kinds = counts.sentences * KINDS + counts.codes % KINDS
        lengths = np.sqrt(KINDS * np.bincount(kinds, weights**2))
        values = (weights / lengths[kinds]).astype(np.float32)
        starts = np.append(0, np.bincount(counts.sentences).cumsum())
        return sparse.csr_array((values, columns, starts), (len(starts) - 1, len(self.rarities)))

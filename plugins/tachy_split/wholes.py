"""The stretches of a message that are never cut and lose no word: quotations, abbreviations and names."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from tachy import Span
from tachy_models.words import is_word
from tachy_split.language import LANGUAGE, entries, plain
from tachy_split.sequence import Tagging

_ABBREVIATIONS = entries(LANGUAGE["names"]["abbreviations"])
_LABELS = entries(LANGUAGE["names"]["labels"])
_FAMILY_NAMES = entries(LANGUAGE["names"]["family_names"])
_MIDDLE_NAMES = entries(LANGUAGE["names"]["middle_names"])

# A quotation that is never closed runs to the end. A straight quote after a digit means inches.
_QUOTATION = re.compile(
    r"""
      [“„][^”"]*[”"]? | «[^»]*»? | ‘[^’]*’?
    | (?<!\d)"[^"”]*["”]?
    | (?<!\w)''.*?(?:''|\Z)
    | (?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'?
    | (?<![:=;(])\([^()]*\)
    """,
    re.VERBOSE | re.DOTALL,
)


class Wholes:
    def __init__(self, tagging: Tagging) -> None:
        self._tagging = tagging

    def holds(self, at: int) -> bool:
        """Whether this token lies within a quotation or a protected span, or continues a name."""
        token = self._tagging.tokens[at]
        if self._tagging.is_protected(token.start, token.end) or self._continues_name(at):
            return True
        return any(start <= token.start < end for start, end in self._quotations)

    def binds(self, before: int, after: int) -> bool:
        """Whether a cut between these two words would fall inside a whole."""
        left = self._tagging.tokens[before]
        right = self._tagging.tokens[after]
        if any(start < left.end and right.start < end for start, end in self._quotations):
            return True
        if self._tagging.is_protected(right.start, right.start) or self._tagging.is_protected(left.end, left.end):
            return True
        return self._is_abbreviated(before, after) or self._continues_name(after)

    @cached_property
    def _quotations(self) -> list[Span]:
        return [Span(*match.span()) for match in _QUOTATION.finditer(self._tagging.text)]

    def _is_abbreviated(self, at: int, following: int) -> bool:
        """As in `TP. Hồ Chí Minh` and `Nguyễn V. An`."""
        word, dot = self._tagging.tokens[at : at + 2]
        if self._tagging.text[word.end : dot.end] != ".":
            return False
        if any(plain(earlier) in _LABELS for earlier in self._words_before(at, 1)):
            return False
        is_initial = len(word.text) == 1 and word.text.isupper()
        return following == at + 2 and (is_initial or plain(word.text) in _ABBREVIATIONS)

    def _continues_name(self, at: int) -> bool:
        word = self._tagging.tokens[at].text
        earlier = list(self._words_before(at, 2))
        if earlier and _is_capitalised(earlier[0]) and _is_capitalised(word):
            return True
        words = [plain(one) for one in (word, *earlier)]
        return any(middle in _MIDDLE_NAMES and family in _FAMILY_NAMES for middle, family in pairwise(words))

    def _words_before(self, at: int, most: int) -> Iterator[str]:
        """Nearest first, as far as the next punctuation."""
        for token in reversed(self._tagging.tokens[max(at - most, self._tagging.first) : at]):
            if not is_word(token.text):
                return
            yield token.text


def _is_capitalised(word: str) -> bool:
    return word.isalpha() and word.istitle()

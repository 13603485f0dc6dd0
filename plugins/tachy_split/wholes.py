"""The stretches of a message that are never cut and lose no word: quotations, abbreviations, names and set phrases."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

from tachy import Span
from tachy_models.words import is_word
from tachy_split.governing import phrase_places
from tachy_split.language import LANGUAGE, entries, plain, spaced
from tachy_split.sequence import Token

_ABBREVIATIONS = entries(LANGUAGE["names"]["abbreviations"])
_LABELS = entries(LANGUAGE["names"]["labels"])
_SENTENCE_OPENERS = entries(LANGUAGE["names"]["sentence_openers"])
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
    """`first` is the message's first token."""

    def __init__(self, text: str, tokens: list[Token], first: int, is_protected: Callable[[int, int], bool]) -> None:
        self._text = text
        self._tokens = tokens
        self._first = first
        self._is_protected = is_protected

    def holds(self, at: int) -> bool:
        """Whether this token lies within a whole or a protected span."""
        token = self._tokens[at]
        if self._is_protected(token.start, token.end) or self._is_quoted(token.start):
            return True
        return self._is_bound_to_previous(at) or any(self.binds(at, one) for one in self._words_in(at + 1, at + 3)[:1])

    def admits_copy(self, at: int, *, is_after: bool) -> bool:
        """Whether words may be put in before or after this token."""
        token = self._tokens[at]
        place = token.end if is_after else token.start
        if self._is_protected(place, place) or self._is_quoted(place):
            return False
        return is_after or not self._is_bound_to_previous(at)

    def binds(self, before: int, after: int) -> bool:
        """Whether a cut between these two words would fall inside a whole."""
        left = self._tokens[before]
        right = self._tokens[after]
        if any(start < left.end and right.start < end for start, end in self._quotations):
            return True
        if self._is_protected(right.start, right.start) or self._is_protected(left.end, left.end):
            return True
        if any(before - self._first in phrase and after - self._first in phrase for phrase in self._phrases):
            return True
        return self._is_abbreviated(before, after) or self._continues_name(after)

    def _is_bound_to_previous(self, at: int) -> bool:
        return any(self.binds(one, at) for one in self._words_in(at - 2, at)[-1:])

    def _words_in(self, start: int, end: int) -> list[int]:
        places = range(max(start, self._first), min(end, len(self._tokens)))
        return [at for at in places if is_word(self._tokens[at].text)]

    def _is_quoted(self, offset: int) -> bool:
        return any(start < offset < end for start, end in self._quotations)

    @cached_property
    def _phrases(self) -> list[range]:
        return phrase_places(spaced(token.text for token in self._tokens[self._first :]))

    @cached_property
    def _quotations(self) -> list[Span]:
        return [Span(*match.span()) for match in _QUOTATION.finditer(self._text)]

    def _is_abbreviated(self, at: int, following: int) -> bool:
        """As in `TP. Hồ Chí Minh` and `Nguyễn V. An`."""
        word, dot = self._tokens[at : at + 2]
        if self._text[word.end : dot.end] != ".":
            return False
        if any(plain(earlier) in _LABELS for earlier in self._words_before(at, 1)):
            return False
        is_initial = len(word.text) == 1 and word.text.isupper()
        return following == at + 2 and (is_initial or plain(word.text) in _ABBREVIATIONS)

    def _continues_name(self, at: int) -> bool:
        word = self._tokens[at].text
        earlier = list(self._words_before(at, 2)) if is_word(word) else []
        if earlier and _is_capitalised(earlier[0]) and _is_capitalised(word):
            return len(earlier) > 1 or plain(earlier[0]) not in _SENTENCE_OPENERS
        words = [plain(one) for one in (word, *earlier)]
        return any(middle in _MIDDLE_NAMES and family in _FAMILY_NAMES for middle, family in pairwise(words))

    def _words_before(self, at: int, most: int) -> Iterator[str]:
        """Nearest first, as far as the next punctuation."""
        for token in reversed(self._tokens[max(at - most, self._first) : at]):
            if not is_word(token.text):
                return
            yield token.text


def _is_capitalised(word: str) -> bool:
    return word.isalpha() and word.istitle()

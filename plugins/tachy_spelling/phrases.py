"""Find listed phrases in a text, whatever their capitals and diacritics."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tachy_models.memo import TokenMemo
from tachy_models.words import TOKEN
from tachy_spelling.language import bare


class Found(NamedTuple):
    start: int  # in tokens
    end: int
    phrases: list[str]  # those with these letters, as they were listed


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._bare = TokenMemo(bare)
        self._by_letters: dict[str, list[str]] = {}
        self._longest: dict[str, int] = {}  # for each first word
        for phrase in phrases:
            words = TOKEN.findall(bare(phrase))
            if words:
                self._by_letters.setdefault(" ".join(words), []).append(phrase)
                self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))

    def find(self, tokens: Sequence[str]) -> Iterator[Found]:
        """From left to right, and at each place the longest first. They may overlap."""
        words = list(map(self._bare.__getitem__, tokens))
        for start, word in enumerate(words):
            if word not in self._longest:
                continue
            for end in range(min(start + self._longest[word], len(words)), start, -1):
                phrases = self._by_letters.get(" ".join(words[start:end]))
                if phrases:
                    yield Found(start, end, phrases)

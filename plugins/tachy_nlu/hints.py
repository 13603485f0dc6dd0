"""What the user knows about entities beyond the examples: lookup tables, regexes and synonyms."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tachy_models.memo import TokenMemo
from tachy_models.reading import find_words
from tachy_models.words import unaccent
from tachy_toolkit.patterns import UserPattern

LONGEST_ENTRY = 8  # words of a lookup entry
Marks = Sequence[Sequence[str]]  # for each word, such as `B:city` where an entry of the table `city` begins

_plain_words = TokenMemo(lambda word: unaccent(word.lower()))


def phrase_key(words: Sequence[str]) -> str:
    """Phrases match whatever their case and diacritics."""
    return " ".join([_plain_words[word] for word in words])


def resolved(synonyms: Mapping[str, Any], entity: str, words: Sequence[str]) -> Any:
    """The value that the words stand for, or None. One that was given for this entity comes before a general one."""
    if not synonyms:
        return None
    key = phrase_key(words)
    return synonyms.get(f"{entity}:{key}", synonyms.get(f":{key}"))


def words_within(words: Sequence[re.Match[str]], start: int, end: int) -> range:
    """The numbers of the words that a range of the text touches."""
    return range(bisect_right(words, start, key=re.Match.end), bisect_left(words, end, key=re.Match.start))


class Hints:
    """`lookups` maps a phrase's key to the names of its tables, and `regexes` are pairs of a name and a pattern."""

    def __init__(self, lookups: Mapping[str, Sequence[str]], regexes: Sequence[Sequence[str]]) -> None:
        self.lookups = lookups
        self.regexes = regexes
        self._first_words = {key.partition(" ")[0] for key in lookups}
        self._patterns = [(name, UserPattern(source, ignore_case=True)) for name, source in regexes]

    def __bool__(self) -> bool:
        return bool(self.lookups or self.regexes)

    def marks(self, text: str) -> Marks:
        """For each word, the tables and patterns in which it begins or goes on a match."""
        words = find_words(text)
        marks: list[list[str]] = [[] for _ in words]
        for name, matched in [*self._entries(words), *self._matches(text, words)]:
            for at in matched:
                edge = "B" if at == matched.start else "I"
                marks[at].append(f"{edge}:{name}")
        return marks

    def _entries(self, words: Sequence[re.Match[str]]) -> Iterator[tuple[str, range]]:
        """From left to right, the longest entry wins."""
        keys = [_plain_words[word[0]] for word in words]
        done = 0
        for first, key in enumerate(keys):
            if first < done or key not in self._first_words:
                continue
            for end in range(min(first + LONGEST_ENTRY, len(keys)), first, -1):
                tables = self.lookups.get(" ".join(keys[first:end]))
                if tables:
                    yield from ((name, range(first, end)) for name in tables)
                    done = end
                    break

    def _matches(self, text: str, words: Sequence[re.Match[str]]) -> Iterator[tuple[str, range]]:
        for name, pattern in self._patterns:
            for start, end in pattern.spans(text):
                yield name, words_within(words, start, end)

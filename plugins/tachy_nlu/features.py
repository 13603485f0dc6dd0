"""How a model from `tachy train nlu` sees a query. Stored models depend on this, so it may only be added to."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from tachy_models.words import shape_of, unaccent, word_key

LONGEST_ENTRY = 8  # words of a lookup entry


@lru_cache(20_000)
def _forms(word: str) -> tuple[str, str, tuple[str, ...]]:
    """A word's key, its unaccented form, and its runs of two to four letters."""
    key = word_key(word[:40])
    bare = unaccent(key)
    padded = f" {key} "
    return key, bare, tuple(padded[at : at + size] for size in (2, 3, 4) for at in range(len(padded) - size + 1))


def phrase_key(words: Sequence[str]) -> str:
    return " ".join(unaccent(word.lower()) for word in words)


class Hints:
    """The user's lookup tables and regexes. `lookups` maps a phrase's key to its tables."""

    def __init__(self, lookups: Mapping[str, Sequence[str]], regexes: Sequence[Sequence[str]]) -> None:
        self.lookups, self.regexes = lookups, regexes
        self._patterns = [(name, re.compile(source, re.IGNORECASE)) for name, source in regexes]

    def marks(self, text: str, words: Sequence[re.Match[str]]) -> list[list[str]]:
        """For each word, the tables and patterns in which it begins or goes on a match."""
        marks: list[list[str]] = [[] for _ in words]
        for name, first, last in self._matches(text, words):
            for at in range(first, last + 1):
                marks[at].append(f"{'I' if at > first else 'B'}:{name}")
        return marks

    def _matches(self, text: str, words: Sequence[re.Match[str]]) -> Iterator[tuple[str, int, int]]:
        keys, first = [phrase_key([word[0]]) for word in words] if self.lookups else [], 0
        while first < len(keys):
            ends = range(min(first + LONGEST_ENTRY, len(keys)), first, -1)
            end = next((end for end in ends if " ".join(keys[first:end]) in self.lookups), first + 1)
            yield from ((name, first, end - 1) for name in self.lookups.get(" ".join(keys[first:end]), ()))
            first = end
        for name, pattern in self._patterns:
            for match in pattern.finditer(text):
                inside = [
                    at for at, word in enumerate(words) if word.start() < match.end() and match.start() < word.end()
                ]
                yield from [(name, inside[0], inside[-1])] if inside else ()


def gram_counts(words: Sequence[str], marks: Sequence[Sequence[str]]) -> list[Counter[str]]:
    """The query's word n-grams, and its letter n-grams."""
    forms = [_forms(word) for word in words]
    of_words = Counter(f"w {key}" for key, _, _ in forms)
    of_words.update(f"u {bare}" for _, bare, _ in forms)
    of_words.update(f"p {left} {right}" for left, right in pairwise(["^", *(bare for _, bare, _ in forms), "$"]))
    of_words.update(f"h {mark}" for own in marks for mark in own if mark.startswith("B"))
    return [of_words, Counter(f"c{gram}" for _, _, grams in forms for gram in grams)]


def weighted(
    groups: Sequence[Counter[str]], known: Mapping[str, Sequence[float]], rarest: float
) -> tuple[list[int], list[float]]:
    """TF-IDF. `known` gives a gram's id and IDF. An unknown gram still counts towards the length."""
    ids, values = list[int](), list[float]()
    for counts in groups:
        entries = [(known.get(gram), 1 + math.log(count)) for gram, count in counts.items()]
        length = math.sqrt(
            len(groups) * sum((times * (entry[1] if entry else rarest)) ** 2 for entry, times in entries)
        )
        ids += (int(entry[0]) for entry, _ in entries if entry)
        values += (times * entry[1] / length for entry, times in entries if entry)
    return ids, values


def word_features(words: Sequence[str], marks: Sequence[Sequence[str]], intent: str) -> list[list[str]]:
    """What the slot tagger knows about each word."""
    keys = ["^", "^", *(_forms(word)[0] for word in words), "$", "$"]
    shapes = [-1, *map(shape_of, words), -1]
    rows = []
    for at, word in enumerate(words):
        far_left, left, own, right, far_right = keys[at : at + 5]
        before, shape, after = shapes[at : at + 3]
        row = [f"0 {own}", f"u {_forms(word)[1]}", f"-1 {left}", f"+1 {right}", f"-2 {far_left}", f"+2 {far_right}"]
        row += [f"-0 {left} {own}", f"0+ {own} {right}", f"-- {far_left} {left}", f"++ {right} {far_right}"]
        row += [f"i {intent}", f"i0 {intent} {own}", f"i- {intent} {left}", f"i+ {intent} {right}"]
        row += [f"s {shape}", f"s- {before} {shape}", f"s+ {shape} {after}", f"ls {left} {shape}"]
        row += [f"b {key}" for key in dict.fromkeys(keys[max(at - 3, 2) : at + 2])]
        rows.append(row + [f"h {mark}" for mark in marks[at]] + [f"h- {left} {mark}" for mark in marks[at]])
    return rows

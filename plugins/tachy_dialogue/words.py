"""A text as words, and lists of phrases to look for in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tachy_models.words import TOKEN, fold, is_word, unaccent

LONGEST_LOOK_BACK = 5  # words
_SENTENCE_ENDS = frozenset(".?!;\n…")
_CLAUSE_ENDS = _SENTENCE_ENDS | {",", ":"}


class Run(NamedTuple):
    """Neighbouring words, by their numbers. `end` is exclusive."""

    start: int
    end: int

    def numbers(self) -> range:
        return range(self.start, self.end)

    def overlaps(self, other: "Run") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Run") -> bool:
        return self.start <= other.start and other.end <= self.end


@lru_cache(maxsize=20_000)
def _spellings(token: str) -> tuple[str, str]:
    key = fold(token.replace("’", "'"))
    return key, unaccent(key)


class Words:
    """With `is_unmarked`, the customer typed no diacritics. Those in the text are then guesses, and do not count."""

    def __init__(self, text: str, *, is_unmarked: bool = False) -> None:
        self.text = text
        self.is_unmarked = is_unmarked
        self.keys: list[str] = []  # in lower case
        self.plain: list[str] = []  # and without diacritics
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.clauses: list[int] = []  # the number of each word's clause
        self.sentences: list[int] = []
        clause = 0
        sentence = 0
        for match in TOKEN.finditer(text):
            token = match[0]
            if is_word(token):
                key, plain = _spellings(token)
                self.keys.append(key)
                self.plain.append(plain)
                self.starts.append(match.start())
                self.ends.append(match.end())
                self.clauses.append(clause)
                self.sentences.append(sentence)
            if token in _CLAUSE_ENDS:
                clause += 1
            if token in _SENTENCE_ENDS:
                sentence += 1

    def __len__(self) -> int:
        return len(self.keys)

    def all(self) -> Run:
        return Run(0, len(self))

    def said(self, run: Run) -> str:
        if run.start >= run.end:
            return ""
        return self.text[self.starts[run.start] : self.ends[run.end - 1]]

    def between(self, start: int, end: int) -> Run:
        """The words that touch a range of the text."""
        first = sum(1 for word_end in self.ends if word_end <= start)
        last = sum(1 for word_start in self.starts if word_start < end)
        return Run(first, max(first, last))

    def clause_of(self, number: int) -> Run:
        clause = self.clauses[number]
        start = self.clauses.index(clause)
        return Run(start, start + self.clauses.count(clause))

    def last_sentence(self) -> Run:
        return Run(self.sentences.index(self.sentences[-1]), len(self)) if self.keys else Run(0, 0)

    def is_name(self, number: int) -> bool:
        """Whether a word has a capital that the start of a sentence does not explain."""
        is_inside = number > 0 and self.sentences[number] == self.sentences[number - 1]
        return is_inside and self.text[self.starts[number]].isupper() and self.plain[number].split("'")[0] != "i"

    def is_unbroken(self, run: Run) -> bool:
        return self.clauses[run.start] == self.clauses[run.end - 1]


class Phrases:
    """A phrase never reaches across punctuation. Where several fit at one place, the longest is found."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._keys: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)  # by their plain spelling
        self._lengths: dict[str, list[int]] = {}  # by their first word, the longest first
        for phrase in phrases:
            self.add(phrase)

    def add(self, phrase: str) -> None:
        words = Words(phrase)
        if words.keys:
            self._keys[tuple(words.plain)].add(tuple(words.keys))
            lengths = {*self._lengths.get(words.plain[0], ()), len(words)}
            self._lengths[words.plain[0]] = sorted(lengths, reverse=True)

    def at(self, words: Words, start: int) -> Run | None:
        """The phrase that starts with this word."""
        if not 0 <= start < len(words):
            return None
        for length in self._lengths.get(words.plain[start], ()):
            run = Run(start, start + length)
            if run.end <= len(words) and self.matches(words, run):
                return run
        return None

    def before(self, words: Words, end: int) -> Run | None:
        """The phrase that stops just before this word."""
        for start in range(max(end - LONGEST_LOOK_BACK, 0), end):
            if words.plain[start] in self._lengths and self.matches(words, Run(start, end)):
                return Run(start, end)
        return None

    def matches(self, words: Words, run: Run) -> bool:
        spellings = self._keys.get(tuple(words.plain[run.start : run.end]))
        if not spellings or not words.is_unbroken(run):
            return False
        return words.is_unmarked or tuple(words.keys[run.start : run.end]) in spellings

    def find(self, words: Words, within: Run | None = None) -> Iterator[Run]:
        """From left to right, without overlaps."""
        start, end = words.all() if within is None else within
        for number in range(start, end):
            if number >= start and words.plain[number] in self._lengths:
                run = self.at(words, number)
                if run and run.end <= end:
                    yield run
                    start = run.end

    def are_in(self, words: Words, within: Run | None = None) -> bool:
        return any(self.find(words, within))

    def numbers_in(self, words: Words) -> set[int]:
        return {number for run in self.find(words) for number in run.numbers()}

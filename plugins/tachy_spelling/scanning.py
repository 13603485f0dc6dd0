"""Cut a text into passages of units: the tokens, or pairs of them, that the decoder reads as one."""

import re
from collections.abc import Iterator

from tachy import AlignedText, Edit
from tachy_models.words import TOKEN
from tachy_spelling.candidates import Candidate
from tachy_spelling.language import bare, word_set
from tachy_spelling.names import RoleFinder, Roles
from tachy_spelling.readings import Reader, Role
from tachy_spelling.rows import Readings
from tachy_spelling.slips import KEYS
from tachy_spelling.styles import Cause

LONGEST_PASSAGE = 2000  # characters, about; a longer text is cut, which bounds the decoder's memory
NEVER_DOUBLED = word_set("words", "never_doubled")
_UP_TO_SENTENCE_END = re.compile(r".*(?:\n|[.!?] )", re.DOTALL)
_REST_OF_WORD = re.compile(r"[\w\u0300-\u036f]*")


class Passage:
    """A message, or part of a long one. `tokens`, `spans` and `readings` have an entry for each unit."""

    __slots__ = ("_spans", "edits", "end", "kept", "readings", "start", "text", "tokens")

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text  # all of it
        self.start = start
        self.end = end
        self.tokens: list[str] = TOKEN.findall(text, start, end)
        self.readings: list[Readings] = []
        self.edits: list[Edit] = []  # those that need no weighing
        self.kept: set[int] = set()  # where the units start that are read as usual, but left as typed
        self._spans: list[tuple[int, int]] | None = None

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Most messages need no change, so these are found only when asked for."""
        if self._spans is None:
            self._spans = [match.span() for match in TOKEN.finditer(self.text, self.start, self.end)]
        return self._spans

    def join(self, unit: int, readings: Readings) -> None:
        """Make one unit of this one and the next."""
        spans = self.spans
        start = spans[unit][0]
        end = spans[unit + 1][1]
        spans[unit : unit + 2] = [(start, end)]
        self.tokens[unit : unit + 2] = [self.text[start:end]]
        self.readings[unit : unit + 2] = [readings]


class Scanner:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._role_finder = RoleFinder(reader.lexicon)

    def scan(self, aligned: AlignedText) -> Iterator[Passage]:
        for start, end in _passage_ranges(aligned.text):
            passage = Passage(aligned.text, start, end)
            if not passage.tokens:
                continue
            roles = self._role_finder.find(passage.tokens, aligned.text[start:end])
            if aligned.protected:
                protected = [at for at, span in enumerate(passage.spans) if aligned.is_protected(*span)]
                roles |= dict.fromkeys(protected, Role.LOCKED)
            self.read(passage, roles)
            self._join_pairs(passage, roles)
            yield passage

    def read(self, passage: Passage, roles: Roles) -> None:
        """Give each token its readings."""
        by_role = self.reader.by_role
        ordinary = by_role[Role.ORDINARY]
        if not roles:
            passage.readings = list(map(ordinary.__getitem__, passage.tokens))
            return
        passage.readings = [
            by_role[roles[at]][token] if at in roles else ordinary[token] for at, token in enumerate(passage.tokens)
        ]

    def _join_pairs(self, passage: Passage, roles: Roles) -> None:
        """Beside a rare word, a space may be a stray one, or the word may be a false start of the next."""
        tokens = passage.tokens
        suspects = [at for at, readings in enumerate(passage.readings) if not readings.is_common]
        if not NEVER_DOUBLED.isdisjoint(tokens):
            suspects += [at for at in range(1, len(tokens)) if tokens[at] == tokens[at - 1]]
        if not suspects:
            return
        lefts = {left for at in suspects for left in (at - 1, at) if 0 <= left < len(tokens) - 1}
        for left in sorted(lefts, reverse=True):
            if left in roles or left + 1 in roles:
                continue
            single = self._as_one_word(tokens[left], tokens[left + 1])
            if single and passage.text[passage.spans[left][1] : passage.spans[left + 1][0]] == " ":
                passage.join(left, self.reader.read_pair(tokens[left], tokens[left + 1], single))

    def _as_one_word(self, left: str, right: str) -> Candidate | None:
        spellings = self.reader.lexicon.spellings
        word = left.lower()
        if word + right in spellings:
            return Candidate(word + right, KEYS["space_added"], Cause.SPACING)
        if right not in spellings:
            return None
        is_doubled = word == right and word in NEVER_DOUBLED
        is_word = word in spellings or word in self.reader.finder.short_forms
        is_false_start = not is_word and len(word) < len(right) and bare(right).startswith(bare(word))
        return Candidate(right, KEYS["repeated"], Cause.KEYBOARD) if is_doubled or is_false_start else None


def _passage_ranges(text: str) -> Iterator[tuple[int, int]]:
    """A long text is cut after a sentence if it has any, and else after a word."""
    start = 0
    while len(text) - start > LONGEST_PASSAGE:
        limit = start + LONGEST_PASSAGE
        last = _UP_TO_SENTENCE_END.match(text, start, limit) or _REST_OF_WORD.match(text, limit)
        end = last.end() if last else limit
        yield start, end
        start = end
    yield start, len(text)

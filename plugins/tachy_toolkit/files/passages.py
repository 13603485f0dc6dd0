"""Documents in which prose stands between markup. Corrections are spliced into the file as it was typed."""

import re
from abc import abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from typing import IO

from tachy import Correction
from tachy_toolkit.files.records import Document, Layout, Outcome, Record, Written
from tachy_toolkit.files.splices import LineCounter, Splice, spliced, with_only
from tachy_toolkit.files.streams import Source

_LOCKED = -1
# Letters and digits, with single spaces, dots, hyphens or slashes between them, are markup in no format.
_WORDS = re.compile(r"[^\W_]+(?:[ ./-][^\W_]+)*")


class Passage:
    """A run of prose as a reader sees it, and where the file has each of its characters.

    Locked characters give the corrector its context, but cannot be changed.
    """

    def __init__(self, start: int) -> None:
        self.start = start
        self.problem: str | None = None
        self._pieces: list[str] = []
        self._starts = array("i")
        self._ends = array("i")

    def __len__(self) -> int:
        return len(self._starts)

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add_typed(self, text: str, start: int) -> None:
        """Text that stands in the file character for character."""
        self._pieces.append(text)
        self._starts.extend(range(start, start + len(text)))
        self._ends.extend(range(start + 1, start + len(text) + 1))

    def add_escaped(self, character: str, start: int, end: int) -> None:
        """One character that the file spells out, as in `&agrave;`."""
        self._pieces.append(character)
        self._starts.append(start)
        self._ends.append(end)

    def add_locked(self, text: str) -> None:
        self._pieces.append(text)
        self._starts.extend([_LOCKED] * len(text))
        self._ends.extend([_LOCKED] * len(text))

    def lock(self, start: int = 0, end: int | None = None) -> None:
        for index in range(start, len(self) if end is None else end):
            self._starts[index] = _LOCKED

    def lock_words(self, sign: re.Pattern[str]) -> None:
        """Lock each run of characters between spaces in which the pattern is found."""
        for word in re.finditer(r"\S+", self.text):
            if sign.search(word[0]):
                self.lock(*word.span())

    def range_in_file(self, start: int, end: int) -> tuple[int, int] | None:
        """None if any of it is locked, or if markup stands within it."""
        starts = self._starts[start:end]
        if not starts or _LOCKED in starts:
            return None
        if starts[1:] != self._ends[start : end - 1]:  # a character does not begin where the last one ended
            return None
        return starts[0], self._ends[end - 1]


class MarkedUpDocument(Document):
    """Each passage is a record."""

    has_columns = False
    needs_corrections = True

    def __init__(self, source: Source, layout: Layout, longest: int) -> None:
        super().__init__(source, layout)
        self.text = source.text(longest)

    @abstractmethod
    def passages(self) -> Iterator[Passage]: ...

    def typed(self, replacement: str) -> str | None:
        """How new text is written in this format, or None if it could be taken for markup."""
        return replacement if _WORDS.fullmatch(replacement) else None

    def records(self) -> Iterator[Record]:
        lines = LineCounter(self.text)
        for passage in self.passages():
            text = passage.text
            if passage.problem:
                yield Record(lines.line_at(passage.start), (), passage, passage.problem)
            elif text.strip():
                yield Record(lines.line_at(passage.start), [text], passage)

    def admit(self, record: Record, outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
        admitted = []
        for text, outcome in zip(record.texts, outcomes, strict=True):
            possible = [correction for correction in outcome.corrections if self._splice(record.raw, correction)]
            admitted.append(with_only(possible, text, outcome))
        return admitted

    def write(self, records: Written, sink: IO[bytes]) -> None:
        splices = []
        for record, outcomes in records:
            for outcome in outcomes:
                splices += [self._splice(record.raw, correction) for correction in outcome.corrections]
        self.write_pieces(spliced(self.text, filter(None, splices)), sink)

    def write_pieces(self, pieces: Iterator[str], sink: IO[bytes]) -> None:
        self.source.write_text(pieces, sink)

    def _splice(self, passage: Passage, correction: Correction) -> Splice | None:
        place = passage.range_in_file(correction.start, correction.end)
        typed = self.typed(correction.replacement)
        if place is None or typed is None:
            return None
        start, end = place
        if any(line_end in self.text[start:end] for line_end in "\r\n"):
            return None
        return Splice(start, end, typed)

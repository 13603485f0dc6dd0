"""Replace parts of a text, and leave the rest as it was typed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tachy import Correction
from tachy_toolkit.files.records import Outcome


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> Iterator[str]:
    """The pieces of the new text. The splices must not overlap."""
    done = 0
    for splice in sorted(splices):
        yield text[done : splice.start]
        yield splice.text
        done = splice.end
    yield text[done:]


def with_only(corrections: Sequence[Correction], text: str, outcome: Outcome) -> Outcome:
    """The outcome for a text if only some of its corrections are made."""
    splices = [Splice(correction.start, correction.end, correction.replacement) for correction in corrections]
    return Outcome("".join(spliced(text, splices)), corrections, outcome.errors)


class LineCounter:
    """Tells the line of each of a text's offsets, in linear time if they are asked for in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_end = "\n" if "\n" in text else "\r"
        self._offset = 0
        self._line = 1

    def line_at(self, offset: int) -> int:
        self._line += self._text.count(self._line_end, self._offset, offset)
        self._line -= self._text.count(self._line_end, offset, self._offset)
        self._offset = offset
        return self._line

"""Cut the lines of a CSV or TSV into rows, so that a stray quote costs only its own line."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tachy_toolkit.files.limits import MAX_CSV_RECORD

_MERGED = "a quote seems to have joined several rows"


class Row(NamedTuple):
    line: int
    text: str  # as it was typed, with its line end
    cells: list[str]
    problem: str | None = None
    has_quoting: bool = True  # whether a cell's outer quotes are markup

    def typed_cells(self) -> tuple[list[str], str]:
        """Each cell as it was typed, and the line end after the last."""
        typed = []
        start = 0
        end = 0
        for cell in self.cells:
            end = start + len(cell)
            if self.has_quoting and self.text.startswith('"', start):
                end += len('""') + cell.count('"')
            typed.append(self.text[start:end])
            start = end + 1
        return typed, self.text[end:]


class _Lines:
    """Gives `csv.reader` its lines, and keeps those of the row that it is reading."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._fresh = iter(lines)
        self.again = deque[str]()
        self._taken: list[str] = []
        self._length = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self._length > MAX_CSV_RECORD:
            raise csv.Error(f"the row is over {MAX_CSV_RECORD:,} characters")
        line = self.again.popleft() if self.again else next(self._fresh)
        self._taken.append(line)
        self._length += len(line)
        return line

    def take(self) -> list[str]:
        taken = self._taken
        self._taken = []
        self._length = 0
        return taken


class RowReader:
    """With `allows_bare_quotes`, a quote that is not markup is an ordinary character. `width` is the header's."""

    def __init__(self, delimiter: str, *, allows_bare_quotes: bool, width: int = 0) -> None:
        self._delimiter = delimiter
        self._allows_bare_quotes = allows_bare_quotes
        self._width = width
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CSV_RECORD))

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        feed = _Lines(lines)
        reader = csv.reader(feed, delimiter=self._delimiter, strict=True)
        number = 1
        while True:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                # A quote that the swallowed lines open would fail at the same place, so each is read alone, which
                # keeps the time linear. Only the line of the failure may begin a sound row of several lines.
                taken = feed.take()
                if len(taken) > 1:
                    feed.again.append(taken.pop())
                yield from self._each_alone(taken, number)
            else:
                taken = feed.take()
                yield from self._checked(Row(number, "".join(taken), cells), taken)
            number += len(taken)

    def _checked(self, row: Row, lines: list[str]) -> list[Row]:
        """Two stray quotes pair up as if they were markup, and take in the cells between them."""
        if len(lines) == 1 and len(row.cells) >= self._width:
            return [row]
        if not any(self._delimiter in cell for cell in row.cells):
            return [row]
        are_whole = [line.count(self._delimiter) + 1 == self._width for line in lines]
        if self._allows_bare_quotes:
            if are_whole[0] and are_whole[-1]:
                return [self._bare(row.line, lines[0], None), *self._each_alone(lines[1:], row.line + 1)]
            is_doubtful = any(are_whole)
        else:
            # Prose has commas too, so the lines must also begin as rows do, with a number or a code.
            first_cells = [line.partition(self._delimiter)[0] for line in lines]
            has_ids = all(any(map(str.isdigit, cell)) for cell in first_cells)
            is_doubtful = len(lines) > 1 and all(are_whole) and has_ids and f"{self._delimiter} " not in row.text
        return [row._replace(problem=_MERGED) if is_doubtful else row]

    def _each_alone(self, lines: list[str], first_number: int) -> Iterator[Row]:
        for number, line in enumerate(lines, first_number):
            try:
                yield Row(number, line, next(csv.reader([line], delimiter=self._delimiter, strict=True)))
            except csv.Error as error:
                yield self._bare(number, line, f"its quotes do not match ({error})")

    def _bare(self, number: int, line: str, problem: str | None) -> Row:
        cells = line.rstrip("\r\n").split(self._delimiter)
        return Row(number, line, cells, None if self._allows_bare_quotes else problem, has_quoting=False)

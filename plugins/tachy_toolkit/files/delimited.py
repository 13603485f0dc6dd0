"""CSV and TSV. New text is spliced into each record as it was typed, so nothing else about it changes."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, NamedTuple

from tachy import MAX_CLEAN_LENGTH
from tachy_toolkit.files.columns import SAMPLE, Header, check_new, find_header, no_column, only_column
from tachy_toolkit.files.records import FORMULA_STARTS, Document, Layout, Outcome, Record, Written
from tachy_toolkit.files.streams import Source


class _Row(NamedTuple):
    line: int
    text: str
    cells: list[str]
    problem: str | None = None
    has_quoting: bool = True


class Csv(Document):
    delimiters = ",;\t|"
    allows_bare_quotes = False

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CLEAN_LENGTH))
        lines = source.lines()
        sample = list(islice(lines, SAMPLE))
        self._lines = chain(sample, lines)
        self._delimiter, self._header = self._choose_delimiter(sample)
        check_new(self._header.names, layout, source.name)

    def _choose_delimiter(self, sample: list[str]) -> tuple[str, Header]:
        """The one that shows the widest header, and then the most rows that fit it."""
        layout, name = self.layout, self.source.name
        tables = {mark: [row.cells for row in self._rows(sample, mark)] for mark in layout.delimiter or self.delimiters}
        found = {mark: header for mark, rows in tables.items() if (header := find_header(rows, layout, name))}
        widest = max(tables, key=lambda mark: sum(len(row) > 1 for row in tables[mark]))
        has_one_name = all(len(next(filter(None, rows), ())) == 1 for rows in tables.values())
        if not found and has_one_name and sum(len(row) > 1 for row in tables[widest]) < len(sample) / 2:
            found = {mark: header for mark, rows in tables.items() if (header := only_column(rows, layout))}
        if not found and any(map(str.strip, sample)):
            raise no_column(tables[widest], layout, name)

        def fit(mark: str) -> tuple[int, int]:
            width = len(found[mark].names)
            return width, sum(len(row) == width for row in tables[mark])

        best = max(found, key=fit, default=widest)
        return best, found.get(best, Header(-1, [], []))

    def _rows(self, lines: Iterable[str], delimiter: str) -> Iterator[_Row]:
        """After a stray quote only that line is given up, and the lines that it swallowed are read again."""
        fresh, again, taken, number = iter(lines), deque[str](), list[str](), 1

        def feed() -> Iterator[str]:
            while line := again.popleft() if again else next(fresh, ""):
                taken.append(line)
                yield line

        while True:
            try:
                for cells in csv.reader(feed(), delimiter=delimiter, strict=True):
                    yield _Row(number, "".join(taken), cells)
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                cells = taken[0].rstrip("\r\n").split(delimiter)
                problem = None if self.allows_bare_quotes else f"its quotes do not match ({error})"
                yield _Row(number, taken[0], cells, problem, has_quoting=False)
                again.extendleft(reversed(taken[1:]))
                number += 1
                taken.clear()

    def records(self) -> Iterator[Record]:
        at, names, columns = self._header
        for index, row in enumerate(self._rows(self._lines, self._delimiter)):
            cells = row.cells
            if index <= at or not any(cells):
                yield Record(row.line, (), (row, index == at))
                continue
            problem = row.problem or self.source.problem_in(row.text)
            if (any(cells[len(names) :]) or len(cells) <= max(columns, default=0)) and row.text.strip():
                problem = problem or f"it has {len(cells)} cells, and the header has {len(names)}"
            texts = () if problem or not row.text.strip() else [cells[column] for column in columns]
            yield Record(row.line, texts, (row, False), problem)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        self.source.write_text((self._written(*pair) for pair in records), sink, mark_utf8=True)

    def _written(self, record: Record, outcomes: Sequence[Outcome]) -> str:
        row, is_header = record.raw
        into, values = self.layout.into, [outcome.text for outcome in outcomes]
        if not (into and (is_header or values)) and values == list(record.texts):
            return str(row.text)
        typed, position = [], 0
        for cell in row.cells:
            is_quoted = row.has_quoting and row.text.startswith('"', position)
            end = position + len(cell) + (2 + cell.count('"') if is_quoted else 0)
            typed.append(row.text[position:end])
            position = end + 1
        if into:
            width = len(self._header.names)
            typed += [""] * (width - len(typed))
            olds = into if is_header else record.texts
            pairs = zip(self._header.columns, olds, into if is_header else values, strict=True)
            typed[width:width] = [self._cell(new, old, typed[column], row) for column, old, new in pairs]
        else:
            for column, old, new in zip(self._header.columns, record.texts, values, strict=True):
                typed[column] = self._cell(new, old, typed[column], row)
        return self._delimiter.join(typed) + str(row.text[position - 1 :])

    def _cell(self, new: str, old: str, typed: str, row: _Row) -> str:
        """Quoted if the old cell was. A change never turns text into a formula."""
        if new.startswith(FORMULA_STARTS) and not old.startswith(FORMULA_STARTS):
            new = f"'{new}"
        was_quoted = row.has_quoting and typed.startswith('"')
        opens_quote = new.startswith('"') and not old.startswith('"')
        if was_quoted or opens_quote or self._delimiter in new or "\n" in new or "\r" in new:
            return '"' + new.replace('"', '""') + '"'
        return new


class Tsv(Csv):
    """Excel quotes cells, and most other programs write quotes as they are."""

    delimiters = "\t"
    allows_bare_quotes = True

"""CSV and TSV. New text is spliced into each record as it was typed, so nothing else about it changes."""

from collections.abc import Iterator, Sequence
from typing import IO

from tachy_toolkit.files.columns import check_new
from tachy_toolkit.files.delimited_rows import Row, RowReader
from tachy_toolkit.files.headers import ABSENT, Cells, Header, find_header, no_header, only_column
from tachy_toolkit.files.limits import MAX_CSV_RECORD
from tachy_toolkit.files.records import FORMULA_STARTS, NO_HEADER, Document, Layout, Outcome, Record, Written
from tachy_toolkit.files.sampling import sampled
from tachy_toolkit.files.streams import Source

Tables = dict[str, list[Cells]]  # the first rows, as each delimiter would cut them


class Csv(Document):
    delimiters = ",;\t|"
    allows_bare_quotes = False

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        sample, self._lines = sampled(source.lines(MAX_CSV_RECORD))
        self._delimiter, self._header = self._choose_delimiter(sample)
        check_new(self._header.names, layout, source.name)

    def _choose_delimiter(self, sample: list[str]) -> tuple[str, Header]:
        """The one that shows the widest header, and then the most rows that fit it."""
        tables: Tables = {}
        for delimiter in self.layout.delimiter or self.delimiters:
            reader = RowReader(delimiter, allows_bare_quotes=self.allows_bare_quotes)
            tables[delimiter] = [row.cells for row in reader.rows(sample)]
        likeliest = max(tables, key=lambda delimiter: _count_cut(tables[delimiter]))
        if not any(line.strip() for line in sample):
            return likeliest, Header(ABSENT, [], [])
        headers = self._headers_in(tables, likeliest)
        if not headers:
            raise no_header(tables[likeliest], self.layout, self.source.name)

        def fit(delimiter: str) -> tuple[int, int]:
            width = len(headers[delimiter].names)
            return width, len([row for row in tables[delimiter] if len(row) == width])

        best = max(headers, key=fit)
        return best, headers[best]

    def _headers_in(self, tables: Tables, likeliest: str) -> dict[str, Header]:
        rows = [row for row in tables[likeliest] if row]
        is_mostly_cut = _count_cut(rows) >= len(rows) / 2
        has_no_header = self.layout.header_row == NO_HEADER
        if is_mostly_cut and has_no_header:
            tables = {likeliest: tables[likeliest]}
        headers = {mark: find_header(table, self.layout, self.source.name) for mark, table in tables.items()}
        # The messages of a lone column may hold unquoted commas, so another delimiter keeps them whole.
        may_be_one_column = not is_mostly_cut and (has_no_header or len(rows[0]) == 1)
        if not any(headers.values()) and may_be_one_column:
            headers = {mark: only_column(table, self.layout, self.source.name) for mark, table in tables.items()}
        return {delimiter: header for delimiter, header in headers.items() if header}

    def records(self) -> Iterator[Record]:
        header = self._header
        reader = RowReader(self._delimiter, allows_bare_quotes=self.allows_bare_quotes, width=len(header.names))
        for index, row in enumerate(reader.rows(self._lines)):
            if index <= header.row or not any(row.cells) or not row.text.strip():
                yield Record(row.line, (), (row, index == header.row))
                continue
            problem = row.problem or self.source.problem_in(row.text) or self._misfit(row.cells)
            texts = () if problem else [row.cells[column] for column in header.columns]
            yield Record(row.line, texts, (row, False), problem)

    def _misfit(self, cells: Cells) -> str | None:
        width = len(self._header.names)
        has_extra_cells = any(cells[width:])
        lacks_a_wanted_cell = len(cells) <= max(self._header.columns, default=0)
        if has_extra_cells or lacks_a_wanted_cell:
            return f"the header has {width} cells, and this row has {len(cells)}"
        return None

    def write(self, records: Written, sink: IO[bytes]) -> None:
        lines = (self._written(record, outcomes) for record, outcomes in records)
        self.source.write_text(lines, sink, mark_utf8=True)  # Excel needs the mark

    def _written(self, record: Record, outcomes: Sequence[Outcome]) -> str:
        row: Row = record.raw[0]
        is_header: bool = record.raw[1]
        into = self.layout.into
        old_texts = into if is_header else record.texts
        new_texts = into if is_header else [outcome.text for outcome in outcomes]
        if not new_texts or (not into and new_texts == list(old_texts)):
            return row.text
        cells, line_end = row.typed_cells()
        new_cells = {}
        for column, old, new in zip(self._header.columns, old_texts, new_texts, strict=True):
            was_quoted = row.has_quoting and cells[column].startswith('"')
            new_cells[column] = self._typed(new, old, was_quoted)
        if into:
            width = len(self._header.names)
            cells += [""] * (width - len(cells))
            cells[width:width] = new_cells.values()
        else:
            cells = [new_cells.get(column, cell) for column, cell in enumerate(cells)]
        return self._delimiter.join(cells) + line_end

    def _typed(self, new: str, old: str, was_quoted: bool) -> str:
        """A change never turns text into a formula."""
        if new.startswith(FORMULA_STARTS) and not old.startswith(FORMULA_STARTS):
            new = f"'{new}"
        opens_quote = new.startswith('"') and not old.startswith('"')
        if was_quoted or opens_quote or self._delimiter in new or "\n" in new or "\r" in new:
            return '"' + new.replace('"', '""') + '"'
        return new


class Tsv(Csv):
    """Excel quotes cells, and most other programs write quotes as they are."""

    delimiters = "\t"
    allows_bare_quotes = True


def _count_cut(rows: Sequence[Cells]) -> int:
    """How many rows have several cells."""
    return len([row for row in rows if len(row) > 1])

"""A workbook as a document: each row under a header is a record."""

from collections.abc import Iterator, Sequence
from typing import IO

from tachy_toolkit.files.columns import check_new
from tachy_toolkit.files.limits import MAX_CELL, MAX_SHEET_COLUMNS
from tachy_toolkit.files.records import Document, FileError, Layout, Outcome, Record, Written
from tachy_toolkit.files.streams import Source
from tachy_toolkit.files.xlsx.cells import Cell, Row
from tachy_toolkit.files.xlsx.package import Package, Patch
from tachy_toolkit.files.xlsx.patches import added_cells, changed_cell, new_dimension
from tachy_toolkit.files.xlsx.tables import Table, Tables, value_at

_TOO_LONG = f"corrected, it would pass Excel's limit of {MAX_CELL:,} characters in a cell"


class Workbook(Document):
    """Every sheet that has the columns is rewritten. Otherwise only the first is read: the next may be test data."""

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        self._package = Package(source.seekable(), source.name)
        self._tables = Tables(self._package, layout, source.name)
        self._chosen, others = self._tables.choose()
        if layout.rewrites:
            self.notes += [f"sheet {table.sheet.title!r} has no such column, and was left alone" for table in others]
        else:
            unread = self._chosen[1:]
            self.notes += [f"sheet {table.sheet.title!r} was not read; choose it with --sheet" for table in unread]
            self._chosen = self._chosen[:1]
        for table in self._chosen:
            check_new(table.header.names, layout, source.name)
            if table.width + len(layout.into) > MAX_SHEET_COLUMNS:
                raise FileError(f"{source.name}: sheet {table.sheet.title!r} has no free column left for --into")

    def records(self) -> Iterator[Record]:
        for table in self._chosen:
            header_number = table.header.row + 1
            for row in self._tables.rows_of(table.sheet):
                if row.number == header_number:
                    yield Record(row.number, (), (table, row))
                elif row.number > header_number and row.cells:
                    texts = [self._text_at(row, column) for column in table.header.columns]
                    yield Record(row.number, texts, (table, row))

    def _text_at(self, row: Row, column: int) -> str:
        """An intent may be a number, but a number or a date is nothing to correct."""
        if self.layout.rewrites and column in row.cells and not row.cells[column].is_text:
            return ""
        return value_at(row, column)

    def place_of(self, record: Record) -> str:
        table, _ = record.raw
        sheet = f"[{table.sheet.title}]" if len(self._chosen) > 1 else ""
        return f"{self.source.name}{sheet}:{record.line}"

    def admit(self, record: Record, outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
        admitted = []
        for text, outcome in zip(record.texts, outcomes, strict=True):
            code_units = len(outcome.text.encode("utf-16-le", "surrogatepass")) // 2
            is_too_long = code_units > MAX_CELL and outcome.text != text
            admitted.append(Outcome(text, (), [_TOO_LONG]) if is_too_long else outcome)
        return admitted

    def write(self, records: Written, sink: IO[bytes]) -> None:
        patches = {table.sheet.part: self._dimension_patches(table) for table in self._chosen}
        for record, outcomes in records:
            table, row = record.raw
            if self.layout.into:
                values = self._new_values(table, row, outcomes) if outcomes else self.layout.into
                patches[table.sheet.part] += added_cells(row, table.width, values)
            else:
                patches[table.sheet.part] += sorted(self._changes(record, outcomes))
        self._package.write(patches, sink)

    def _dimension_patches(self, table: Table) -> list[Patch]:
        if not self.layout.into or table.reader.dimension is None:
            return []
        width = table.width + len(self.layout.into)
        return [new_dimension(table.reader.dimension, table.reader.dimension_end, width, table.height)]

    def _new_values(self, table: Table, row: Row, outcomes: Sequence[Outcome]) -> list[str | Cell]:
        values: list[str | Cell] = []
        for column, outcome in zip(table.header.columns, outcomes, strict=True):
            cell = row.cells.get(column)
            values.append(cell if cell and not cell.is_text else outcome.text)
        return values

    def _changes(self, record: Record, outcomes: Sequence[Outcome]) -> Iterator[Patch]:
        table, row = record.raw
        for column, text, outcome in zip(table.header.columns, record.texts, outcomes, strict=False):
            if text and outcome.text != text:
                yield changed_cell(row.cells[column], outcome.text)

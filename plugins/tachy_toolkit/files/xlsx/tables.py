"""Look over a workbook's sheets, and choose those that hold the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tachy_toolkit.files.columns import plain
from tachy_toolkit.files.headers import ABSENT, SAMPLE, Cells, Header, find_header, no_header, only_column
from tachy_toolkit.files.records import FileError, Layout
from tachy_toolkit.files.xlsx.cells import Row, SheetReader, StringReader
from tachy_toolkit.files.xlsx.package import Package, Sheet

_XML_BLOCK = 1 << 20  # the parser reads an unfinished tag again with each block, so blocks are large


@dataclass
class Table:
    """A sheet that has been looked over."""

    sheet: Sheet
    reader: SheetReader
    first_rows: list[Cells] = field(default_factory=list)
    width: int = 0
    height: int = 0
    header: Header = field(default_factory=lambda: Header(ABSENT, [], []))


class Tables:
    def __init__(self, package: Package, layout: Layout, name: str) -> None:
        self._package = package
        self._layout = layout
        self._name = name
        self._strings: list[str] = []
        with package.reading():
            for part in package.string_parts:
                self._strings = StringReader().read(package.blocks_of(part, _XML_BLOCK))

    def rows_of(self, sheet: Sheet, reader: SheetReader | None = None) -> Iterator[Row]:
        reader = reader or SheetReader(self._strings)
        with self._package.reading():
            yield from reader.rows(self._package.blocks_of(sheet.part, _XML_BLOCK))

    def choose(self) -> tuple[list[Table], list[Table]]:
        """The sheets that have the wanted columns, visible ones first, and the others that are not empty."""
        tables = [self._look_over(sheet) for sheet in self._candidates()]
        tables = [table for table in tables if table.first_rows]
        headers = [find_header(table.first_rows, self._layout, self._name) for table in tables]
        if len(tables) == 1 and not any(headers):
            headers = [only_column(tables[0].first_rows, self._layout, self._name)]
        if tables and not any(headers):
            raise no_header(tables[0].first_rows, self._layout, self._name)
        chosen = []
        others = []
        for table, header in zip(tables, headers, strict=True):
            if header:
                table.header = header
                chosen.append(table)
            else:
                others.append(table)
        return chosen, others

    def _candidates(self) -> list[Sheet]:
        sheets = self._package.sheets
        wanted = self._layout.sheet
        if wanted is None:
            if self._layout.header_row is not None and len(sheets) > 1:
                raise FileError(f"{self._name} has several sheets; with --header-row or --no-header, give --sheet")
            return sorted(sheets, key=lambda sheet: not sheet.is_visible)
        named = [sheet for sheet in sheets if plain(sheet.title) == plain(wanted)]
        if not named:
            titles = ", ".join(repr(sheet.title) for sheet in sheets)
            raise FileError(f"{self._name} has no sheet {wanted!r}; its sheets are {titles}")
        return named

    def _look_over(self, sheet: Sheet) -> Table:
        """Read it to its end, so that damage or a limit stops the run before any work."""
        table = Table(sheet, SheetReader(self._strings))
        first_number = 0
        characters = 0  # a few bytes of a sheet may refer to a long text
        for row in self.rows_of(sheet, table.reader):
            table.width = max(table.width, row.width)
            table.height = max(table.height, row.number)
            characters += sum(len(cell.value) for cell in row.cells.values())
            self._package.check_size("its cells unpack", characters)
            if not row.cells:
                continue
            first_number = first_number or row.number
            if len(table.first_rows) < row.number < first_number + SAMPLE:
                blank_rows = row.number - 1 - len(table.first_rows)
                width = max(row.cells) + 1
                table.first_rows += [()] * blank_rows
                table.first_rows.append([value_at(row, column) for column in range(width)])
        return table


def value_at(row: Row, column: int) -> str:
    return row.cells[column].value if column in row.cells else ""

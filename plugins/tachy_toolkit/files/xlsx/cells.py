"""Read a sheet's cells as a stream, with the bytes at which each stands. No spreadsheet library tells those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from xml.parsers import expat

from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from tachy_toolkit.files.limits import MAX_CELL, MAX_DEPTH, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS
from tachy_toolkit.files.xlsx.package import refuse_declarations

_TEXT_TYPES = ("s", "str", "inlineStr")
_LONGEST_TYPED = len("_x0000_") * MAX_CELL


class Tag(NamedTuple):
    """A start tag, and the byte at which it begins."""

    name: str
    attributes: dict[str, str]
    start: int


class Cell(NamedTuple):
    """`content_end` is where its end tag begins."""

    value: str
    is_text: bool
    tag: Tag
    content_end: int


@dataclass
class Row:
    """`cells` has those with a value and no formula, by their column from 0. `width` counts empty cells too."""

    number: int
    tag: Tag
    cells: dict[int, Cell] = field(default_factory=dict)
    width: int = 0
    content_start: int = 0
    content_end: int = 0


@cache
def _local(name: str) -> str:
    return name.rpartition(":")[2]


class _Reader:
    """Gathers the characters of <t> and <v>, but not those of a reading aid. What is too large is a ValueError."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.StartDoctypeDeclHandler = refuse_declarations
        self._open: list[str] = []
        self._typed = ""

    def start(self, element: str, name: str, attributes: dict[str, str]) -> None: ...

    def end(self, element: str) -> None: ...

    def take_text(self) -> str:
        typed = self._typed
        self._typed = ""
        return unescape(typed) if "_x" in typed else typed

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(_local(name))
        if len(self._open) > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
        self.start(self._open[-1], name, attributes)

    def _end(self, name: str) -> None:
        self.end(self._open.pop())

    def _characters(self, text: str) -> None:
        if self._open[-1] in ("t", "v") and "rPh" not in self._open:
            self._typed += text
            if len(self._typed) > _LONGEST_TYPED:
                raise ValueError(f"a cell is over Excel's limit of {MAX_CELL:,} characters")


def _refuse_other_encodings(version: str, encoding: str | None, standalone: int) -> None:
    """Changed cells are written as UTF-8."""
    if encoding and encoding.lower() != "utf-8":
        raise ValueError(f"a sheet is in {encoding}; open it in a spreadsheet and save it again")


class StringReader(_Reader):
    """The table of texts that a workbook's cells refer to by number."""

    def __init__(self) -> None:
        super().__init__()
        self._strings: list[str] = []

    def read(self, blocks: Iterable[bytes]) -> list[str]:
        for block in blocks:
            self.parser.Parse(block)
        self.parser.Parse(b"", True)
        return self._strings

    def end(self, element: str) -> None:
        if element == "si":
            self._strings.append(self.take_text())


class SheetReader(_Reader):
    def __init__(self, strings: list[str]) -> None:
        super().__init__()
        self.dimension: Tag | None = None
        self.dimension_end = 0
        self._strings = strings
        self._row = Row(0, Tag("", {}, 0))
        self._cell = self._row.tag
        self._has_formula = False
        self._finished: list[Row] = []
        self.parser.XmlDeclHandler = _refuse_other_encodings

    def rows(self, blocks: Iterable[bytes]) -> Iterator[Row]:
        """Those that have cells."""
        for block in blocks:
            self.parser.Parse(block)
            yield from self._finished
            self._finished = []
        self.parser.Parse(b"", True)
        yield from self._finished

    def start(self, element: str, name: str, attributes: dict[str, str]) -> None:
        if self.dimension and not self.dimension_end:
            self.dimension_end = self.parser.CurrentByteIndex
        if element == "c" and self._open[-2:-1] == ["row"]:
            self._start_cell(Tag(name, attributes, self.parser.CurrentByteIndex))
        elif element == "f":
            self._has_formula = True
        elif element == "row" and self._open[-2:-1] == ["sheetData"]:
            number = int(attributes.get("r", self._row.number + 1))
            if not 0 < number <= MAX_SHEET_ROWS:
                raise ValueError(f"row {number:,} is past Excel's limit of {MAX_SHEET_ROWS:,} rows")
            self._row = Row(number, Tag(name, attributes, self.parser.CurrentByteIndex))
        elif element == "dimension":
            self.dimension = Tag(name, attributes, self.parser.CurrentByteIndex)

    def end(self, element: str) -> None:
        if element == "c" and self._open[-1:] == ["row"]:
            self._end_cell()
        elif element == "row" and self._open[-1:] == ["sheetData"] and self._row.width:
            self._row.content_end = self.parser.CurrentByteIndex
            self._finished.append(self._row)

    def _start_cell(self, tag: Tag) -> None:
        row = self._row
        letters = tag.attributes.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else row.width + 1
        if column > MAX_SHEET_COLUMNS:
            raise ValueError(f"row {row.number:,} is past Excel's limit of {MAX_SHEET_COLUMNS:,} columns")
        if column <= row.width:
            raise ValueError(f"the cells of row {row.number:,} are out of order")
        row.content_start = row.content_start or tag.start
        row.width = column
        self._cell = tag
        self._has_formula = False

    def _end_cell(self) -> None:
        value = self.take_text()
        kind = self._cell.attributes.get("t")
        if kind == "s" and value:
            value = self._strings[int(value)]
        if value and not self._has_formula:
            cell = Cell(value, kind in _TEXT_TYPES, self._cell, self.parser.CurrentByteIndex)
            self._row.cells[self._row.width - 1] = cell

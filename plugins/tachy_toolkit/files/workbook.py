"""Excel workbooks. openpyxl reads them, but saving through it would lose charts and more, so cells are patched."""

import re
import shutil
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import openpyxl
from lxml import etree
from openpyxl.utils import coordinate_to_tuple, escape, get_column_letter

from tachy_toolkit.files.columns import SAMPLE, Header, check_new, find_header, no_column, only_column
from tachy_toolkit.files.records import Document, FileError, Layout, Record, Written
from tachy_toolkit.files.streams import Source

# What XML cannot hold is written like _x001B_, and so is an underscore that would be read as such an escape.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
Patches = dict[int, dict[int, str]]  # new text by row and column, both from 1


class Workbook(Document):
    """Works on one sheet: the named one, else the first that has the columns. Formulas are left alone."""

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        self._file = source.seekable()
        try:
            with warnings.catch_warnings(action="ignore"):  # about parts that openpyxl would drop on saving
                sheets: list[Any] = openpyxl.load_workbook(self._file, read_only=True).worksheets
        except Exception as error:
            raise FileError(f"{source.name} is not a readable .xlsx workbook ({error})") from error
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        if layout.sheet and not (sheets := [s for s in sheets if s.title.casefold() == layout.sheet.casefold()]):
            raise FileError(f"{source.name} has no sheet {layout.sheet!r}; its sheets are {titles}")
        sheets.sort(key=lambda sheet: sheet.sheet_state != "visible")
        samples = [(sheet, list(islice(self._rows(sheet), SAMPLE))) for sheet in sheets]
        found = [(sheet, header) for sheet, rows in samples if (header := find_header(rows, layout, source.name))]
        used = [(sheet, rows) for sheet, rows in samples if any(map(any, rows))]
        if not found and used:
            if len(used) > 1 or not (header := only_column(used[0][1], layout)):
                raise no_column(used[0][1], layout, source.name)
            found = [(used[0][0], header)]
        self._sheet, self._header = found[0] if found else (sheets[0], Header(SAMPLE, [], []))
        self.notes += [f"sheet {sheet.title!r} was left alone; choose it with --sheet" for sheet, _ in found[1:]]
        self._width = 0
        check_new(self._header.names, layout, source.name)

    def _rows(self, sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some programs record a wrong size
        try:
            for cells in sheet.iter_rows():
                yield ["" if c.value is None or c.data_type == "f" else escape.unescape(str(c.value)) for c in cells]
        except (SyntaxError, ValueError, LookupError, zipfile.BadZipFile) as error:
            raise FileError(f"{self.source.name} has a damaged sheet {sheet.title!r} ({error})") from error

    def records(self) -> Iterator[Record]:
        for index, cells in enumerate(self._rows(self._sheet)):
            self._width = max(self._width, len(cells))
            if index > self._header.row and any(cells):
                yield Record(index + 1, [cells[at] if at < len(cells) else "" for at in self._header.columns], None)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        into, header = self.layout.into, self._header
        changes = [
            (record.line, index, outcome.text)
            for record, outcomes in records
            for index, (old, outcome) in enumerate(zip(record.texts, outcomes, strict=True))
            if (outcome.text if into else outcome.text != old)
        ]
        changes += [(header.row + 1, index, name) for index, name in enumerate(into)]
        patches: Patches = {}
        for row, index, text in changes:
            patches.setdefault(row, {})[1 + (self._width + index if into else header.columns[index])] = text
        with zipfile.ZipFile(self._file) as old, zipfile.ZipFile(sink, "w") as new:
            for entry in old.infolist():
                content = old.open(entry)
                with content, new.open(_like(entry), "w") as target:
                    if patches and entry.filename == self._sheet._worksheet_path:
                        target.write(_patched(content, patches, len(into)))
                    else:
                        shutil.copyfileobj(content, target)


def _like(entry: zipfile.ZipInfo) -> zipfile.ZipInfo:
    copy = zipfile.ZipInfo(entry.filename, entry.date_time)
    copy.compress_type, copy.file_size = entry.compress_type, entry.file_size
    return copy


def _patched(sheet: IO[bytes], patches: Patches, new_columns: int) -> bytes:
    """Each changed cell becomes an inline string, which no spreadsheet takes for a formula."""
    tree: Any = etree.parse(sheet, etree.XMLParser(resolve_entities=False))
    space, number = f"{{{etree.QName(tree.getroot()).namespace}}}", 0
    for row in tree.find(f"{space}sheetData").iterfind(f"{space}row"):
        number, cells, column = int(row.get("r", number + 1)), {}, 0
        for cell in row.iterfind(f"{space}c") if number in patches else ():
            column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        for column, text in sorted(patches.get(number, {}).items()):
            if column not in cells:
                row.attrib.pop("spans", None)
                cells[column] = etree.Element(f"{space}c", r=f"{get_column_letter(column)}{number}")
                row.insert(len(cells) - 1, cells[column])
            cell = cells[column]
            cell[:] = []
            cell.set("t", "inlineStr")
            holder = etree.SubElement(etree.SubElement(cell, f"{space}is"), f"{space}t")
            holder.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            holder.text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    dimension = tree.find(f"{space}dimension")
    if new_columns and dimension is not None:
        last = get_column_letter(max(column for columns in patches.values() for column in columns))
        dimension.set("ref", f"A1:{last}{number}")
    return bytes(etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))

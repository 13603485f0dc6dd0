"""The XML of changed and added cells. Each text is an inline string, which no spreadsheet takes for a formula."""

import re
from collections.abc import Sequence
from xml.sax.saxutils import escape, quoteattr

from openpyxl.utils import get_column_letter

from tachy_toolkit.files.xlsx.cells import Cell, Row, Tag
from tachy_toolkit.files.xlsx.package import Patch

# What XML cannot hold is written like _x001B_, and so is an underscore that would be read as such an escape.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def changed_cell(cell: Cell, text: str) -> Patch:
    tag = cell.tag
    content = _start_tag(tag.name, tag.attributes | {"t": "inlineStr"}) + _inline_string(_prefix_of(tag), text)
    return Patch(tag.start, cell.content_end, content.encode())


def added_cells(row: Row, first_column: int, values: Sequence[str | Cell]) -> list[Patch]:
    """Texts, or copies of cells that hold something else, at the end of a row. Columns count from 0."""
    prefix = _prefix_of(row.tag)
    added = ""
    for column, value in enumerate(values, first_column + 1):
        place = {"r": f"{get_column_letter(column)}{row.number}"}
        if isinstance(value, Cell):
            added += _start_tag(f"{prefix}c", value.tag.attributes | place)
            added += f"<{prefix}v>{escape(value.value)}</{prefix}v></{prefix}c>"
        elif value:
            added += _start_tag(f"{prefix}c", place | {"t": "inlineStr"})
            added += f"{_inline_string(prefix, value)}</{prefix}c>"
    # `spans` is a hint of the row's width.
    attributes = {name: value for name, value in row.tag.attributes.items() if name != "spans"}
    return [
        Patch(row.tag.start, row.content_start, _start_tag(row.tag.name, attributes).encode()),
        Patch(row.content_end, row.content_end, added.encode()),
    ]


def new_dimension(tag: Tag, end: int, width: int, height: int) -> Patch:
    return Patch(tag.start, end, f'<{tag.name} ref="A1:{get_column_letter(width)}{height}"/>'.encode())


def _prefix_of(tag: Tag) -> str:
    """Some programs write <x:row> for <row>."""
    prefix, colon, _ = tag.name.rpartition(":")
    return prefix + colon


def _start_tag(name: str, attributes: dict[str, str]) -> str:
    typed = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{name}{typed}>"


def _inline_string(prefix: str, text: str) -> str:
    typed = escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
    return f'<{prefix}is><{prefix}t xml:space="preserve">{typed}</{prefix}t></{prefix}is>'

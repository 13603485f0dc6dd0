"""Find a table's header, below whatever title stands above it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tachy_toolkit.files.columns import match_columns, names_prose, no_column
from tachy_toolkit.files.records import NO_HEADER, Layout, NoColumnError

Cells = Sequence[str]
SAMPLE = 100  # the header is among this many first rows
ABSENT = -1  # as the row of a table's header
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d.,:/TZ+ -]*")
_IDENTIFIER = re.compile(r"[A-Za-z]+(?:_\w+|[a-z][A-Z]\w*)")  # noi_dung, noiDung
_CUT_CELLS = re.compile(r"[^,;|]*(?:[,;|][^\s,;|][^,;|]*)+")  # prose has a space after a comma
_LONGEST_JUDGED = 200  # characters
_SHORTEST_SENTENCE = 3  # words


class Header(NamedTuple):
    row: int  # counted from 0
    names: Cells
    columns: list[int]  # those that are wanted


def find_header(rows: Sequence[Cells], layout: Layout, file: str) -> Header | None:
    """The row that the user gave, or the first that names the wanted columns and has only titles above it."""
    if layout.header_row is not None:
        index, names = _given_header(rows, layout.header_row)
        columns = match_columns(names, layout, file)
        return Header(index, names, columns) if columns else None
    filled_rows = [index for index, row in enumerate(rows) if _filled(row)]
    for position, index in enumerate(filled_rows):
        columns = match_columns(rows[index], layout, file)
        if not columns:
            continue
        header = Header(index, rows[index], columns)
        following = next(filter(_filled, rows[index + 1 :]), ())
        is_lone_cell = _filled(header.names) == 1
        if is_lone_cell and _filled(following) > 1 and match_columns(following, layout, file):
            continue  # a title that happens to be the column's name
        above = [rows[earlier] for earlier in filled_rows[:position]]
        return header if _is_header(header, above, _is_set_apart(rows, index), layout) else None
    return None


def only_column(rows: Sequence[Cells], layout: Layout, file: str) -> Header | None:
    """A table of one column needs no name, but it must be plain whether its first row is a header."""
    used = {index for row in rows for index, cell in enumerate(row) if cell.strip()}
    if layout.columns or len(used) != 1:
        return None
    column = used.pop()
    if layout.header_row is not None:
        return Header(*_given_header(rows, layout.header_row), [column])
    index = next(index for index, row in enumerate(rows) if _filled(row))
    first = rows[index][column].strip()[:_LONGEST_JUDGED]
    if _CUT_CELLS.fullmatch(first):
        raise NoColumnError(f"{file}: its first row, {first[:40]!r}, is not cut into cells; give --delimiter")
    is_sentence = len(first.split()) >= _SHORTEST_SENTENCE and first[0].islower()
    is_name = names_prose(first) or _IDENTIFIER.fullmatch(first)
    if is_name and not is_sentence:
        return Header(index, rows[index], [column])
    if is_sentence and not is_name:
        return Header(*_given_header(rows, NO_HEADER), [column])
    raise NoColumnError(
        f"{file}: cannot tell whether its first row, {first[:40]!r}, is a header or a message; "
        f"give --header-row {index + 1} or --no-header"
    )


def no_header(rows: Sequence[Cells], layout: Layout, file: str) -> NoColumnError:
    """The error lists the row that looks most like a header: the first that is about as wide as any."""
    if layout.header_row is not None:
        return no_column(_given_header(rows, layout.header_row)[1], layout, file)
    widest = max(map(_filled, rows), default=0)
    least = max(widest - 1, min(widest, 2))
    names = next((row for row in rows if _filled(row) >= least), ())
    return no_column(names, layout, file, ". If that row is not the header, give --header-row N or --no-header")


def _given_header(rows: Sequence[Cells], header_row: int) -> tuple[int, Cells]:
    """Without a header, the columns go by their numbers."""
    if header_row == NO_HEADER:
        width = max(map(len, rows), default=0)
        return ABSENT, [str(number) for number in range(1, width + 1)]
    index = header_row - 1
    names = rows[index] if index < len(rows) else ()
    return index, names


def _is_set_apart(rows: Sequence[Cells], index: int) -> bool:
    """Whether a blank row stands just above this one, and none just below."""
    has_blank_above = index > 0 and not _filled(rows[index - 1])
    has_blank_below = index + 1 < len(rows) and not _filled(rows[index + 1])
    return has_blank_above and not has_blank_below


def _is_header(header: Header, above: Sequence[Cells], is_set_apart: bool, layout: Layout) -> bool:
    """A row of data may hold the word `text` too."""
    if layout.columns and not above:
        return True
    cells_before = header.names[: min(header.columns)]
    if any(map(_NUMBER_OR_DATE.fullmatch, cells_before)):
        return False
    width = _filled(header.names)
    if width == 1 and not (is_set_apart or layout.columns):
        return all(row[0].startswith("sep=") for row in above)
    return all(_is_title(row, width, is_set_apart) for row in above)


def _is_title(row: Cells, header_width: int, is_set_apart: bool) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    if len(cells) == 1 or cells[0].endswith(":"):  # such as "Ngày xuất:" and a date
        return True
    if is_set_apart or len(row) < header_width:
        return len(cells) < header_width
    return 2 * len(cells) <= header_width


def _filled(row: Cells) -> int:
    return len([cell for cell in row if cell.strip()])

"""Find the wanted columns by name, below whatever title stands above the header."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from tachy_toolkit.files.names import TEXT_COLUMNS
from tachy_toolkit.files.records import FileError, Layout, NoColumnError

SAMPLE = 100  # the header is among this many first rows


class Header(NamedTuple):
    row: int
    names: Sequence[str]
    columns: list[int]


def plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def match_columns(names: Sequence[str], layout: Layout, file: str) -> list[int] | None:
    """None if a column is missing. A name spelled exactly beats one in another case."""
    found = []
    for wanted in layout.columns or [TEXT_COLUMNS]:
        forms = set(map(plain, wanted))
        matches = [at for at, name in enumerate(names) if len(wanted) == 1 and name == wanted[0]]
        found.append(matches or [at for at, name in enumerate(names) if plain(name) in forms])
    if not all(found):
        return None
    for matches in found:
        if len(matches) > 1:
            both = " and ".join(repr(names[at]) for at in matches)
            raise FileError(f"{file}: the column is ambiguous, since {both} fit; {_listing(names, layout)}")
    return [matches[0] for matches in found]


def find_header(rows: Sequence[Sequence[str]], layout: Layout, file: str) -> Header | None:
    """The first row that names the columns. One cell alone above a wider header is a title."""
    headers = (Header(at, row, found) for at, row in enumerate(rows) if (found := match_columns(row, layout, file)))
    first = next(headers, None)
    if first and _filled(first.names) == 1:
        following = next((row for row in rows[first.row + 1 :] if _filled(row)), ())
        if _filled(following) > 1 and match_columns(following, layout, file):
            return next(headers)
    return first


def only_column(rows: Sequence[Sequence[str]], layout: Layout) -> Header | None:
    """A table of one column needs no name."""
    used = {at for row in rows for at, cell in enumerate(row) if cell.strip()}
    if layout.columns or len(used) != 1:
        return None
    return next(Header(at, row, list(used)) for at, row in enumerate(rows) if _filled(row))


def no_column(rows: Sequence[Sequence[str]], layout: Layout, file: str) -> FileError:
    widest = max(map(_filled, rows), default=0)
    names = next((row for row in rows if _filled(row) >= max(widest - 1, min(widest, 2))), ())
    have = set(map(plain, names))
    missing = [wanted[0] for wanted in layout.columns if have.isdisjoint(map(plain, wanted))]
    problem = f"there is no column {missing[0]!r}" if missing else "the text column is ambiguous"
    return NoColumnError(f"{file}: {problem}; {_listing(names, layout)}")


def check_new(names: Sequence[str], layout: Layout, file: str) -> None:
    for name in layout.into:
        if plain(name) in map(plain, names):
            raise FileError(f"{file} already has a column {name!r}; give --into a new name")


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _listing(names: Sequence[str], layout: Layout) -> str:
    shown = ", ".join(repr(name[:40]) for name in names if name.strip())
    return f"its columns are {shown or 'none'}; {layout.advice}"

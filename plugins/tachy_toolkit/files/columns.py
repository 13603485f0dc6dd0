"""Match the names of a table's columns with those that are wanted."""

import re
import unicodedata
from collections.abc import Sequence

from tachy_toolkit.files.names import PROSE_WORDS, TEXT_COLUMNS
from tachy_toolkit.files.records import FileError, Layout, NoColumnError

_MOST_LISTED = 30
_LONGEST_LISTED = 40
_LONGEST_HEADER = 4  # words


def plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def match_columns(names: Sequence[str], layout: Layout, file: str) -> list[int] | None:
    """The index of each wanted column, or None if one is missing."""
    found = [_matches(names, wanted) for wanted in layout.columns or [TEXT_COLUMNS]]
    if not all(found):
        return None
    for matches in found:
        if len(matches) > 1:
            both = " and ".join(repr(names[index]) for index in matches[:_MOST_LISTED])
            raise FileError(f"{file}: the column is ambiguous, since {both} fit; {_listing(names, layout)}")
    columns = [matches[0] for matches in found]
    if len(set(columns)) < len(columns):
        raise FileError(f"{file}: one column is named twice; {_listing(names, layout)}")
    return columns


def _matches(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """A name spelled exactly beats one in another case."""
    if len(wanted) == 1 and wanted[0] in names:
        return [index for index, name in enumerate(names) if name == wanted[0]]
    forms = set(map(plain, wanted))
    return [index for index, name in enumerate(names) if name and plain(name) in forms]


def names_prose(name: str) -> bool:
    """Whether it is a header such as `review`, `user_comments` or `Ý kiến khách hàng`."""
    words = _bare_words(name)
    if len(words) > _LONGEST_HEADER or "id" in words:
        return False
    phrase = f" {' '.join(words)} "
    for prose_word in PROSE_WORDS:
        bare = " ".join(_bare_words(prose_word))
        if f" {bare} " in phrase or f" {bare}s " in phrase:
            return True
    return False


def _bare_words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFD", name.casefold().replace("đ", "d"))
    return re.findall("[a-z]+", letters.encode("ascii", "ignore").decode())


def no_column(names: Sequence[str], layout: Layout, file: str, hint: str = "") -> NoColumnError:
    present = set(map(plain, names))
    missing = [wanted[0] for wanted in layout.columns if present.isdisjoint(map(plain, wanted))]
    problem = f"there is no column {missing[0]!r}" if missing else "the text column is ambiguous"
    return NoColumnError(f"{file}: {problem}; {_listing(names, layout)}{hint}")


def check_new(names: Sequence[str], layout: Layout, file: str) -> None:
    for name in layout.into:
        if plain(name) in map(plain, names):
            raise FileError(f"{file} already has a column {name!r}; give --into a new name")


def _listing(names: Sequence[str], layout: Layout) -> str:
    shown = [repr(name[:_LONGEST_LISTED]) for name in names if name.strip()]
    if len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED:] = ["…"]
    return f"its columns are {', '.join(shown) or 'none'}; {layout.advice}"

"""JSON Lines whose rows have a fixed shape."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from tachy_toolkit.files.streams import read_text

Row = TypeVar("Row")


def typed_rows(path: Path, shape: type[Row]) -> Iterator[tuple[str, Row | str]]:
    """Each row's file and line, with the row or what is wrong with it."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield f"{path}:{number}", msgspec.json.decode(line, type=shape)
        except (msgspec.DecodeError, RecursionError) as error:
            yield f"{path}:{number}", str(error)

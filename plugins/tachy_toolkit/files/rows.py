"""JSON rows of a fixed shape, one to a line or all in one array."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tachy_toolkit.files.records import FileError
from tachy_toolkit.files.streams import read_text

Row = TypeVar("Row")


def typed_rows(path: Path, shape: type[Row], encoding: str | None = None) -> Iterator[tuple[str, Row | str]]:
    """Each row's file and line, with the row or what is wrong with it."""
    decoder = msgspec.json.Decoder(shape, strict=False)  # pandas writes the offset 10 as 10.0
    for place, typed in _rows_in(read_text(path, encoding), path):
        try:
            yield place, decoder.decode(msgspec.json.encode(_loaded(typed)))
        except (ValueError, RecursionError) as error:
            yield place, str(error)


def _loaded(text: str) -> Any:
    """Python writes an empty cell as NaN, which stricter readers refuse."""
    return json.loads(text, parse_constant=lambda _: None)


def _rows_in(text: str, path: Path) -> list[tuple[str, str]]:
    if not text.lstrip().startswith("["):
        return [(f"{path}:{number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    try:
        items = [json.dumps(item) for item in _loaded(text)]
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is neither a JSON array nor one object to a line: {error}") from error
    return [(f"{path}:[{index}]", item) for index, item in enumerate(items)]

"""Read a user's split rows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tachy import MAX_PARSE_LENGTH, TachyError
from tachy_toolkit.files import typed_rows

Row = Mapping[str, Any]  # `text`, `queries`, and perhaps `context` and `domain`
_Text = Annotated[str, msgspec.Meta(max_length=MAX_PARSE_LENGTH, pattern=r"\w")]


class _Row(msgspec.Struct):
    text: _Text
    queries: Annotated[list[_Text], msgspec.Meta(min_length=1)]
    context: list[Annotated[str, msgspec.Meta(max_length=MAX_PARSE_LENGTH)]] | None = None
    domain: str = ""


def read_rows(data: Path) -> dict[str, Row]:
    """The rows of a JSON Lines file or a folder of them, each under its file and line."""
    rows: dict[str, Row] = {}
    paths = sorted(data.glob("*.jsonl")) if data.is_dir() else [data]
    for path in paths:
        for place, row in typed_rows(path, _Row):
            if isinstance(row, str):
                raise TachyError(f'{place}: {row}; each line is like {{"text": "…", "queries": ["…"]}}')
            rows[place] = msgspec.structs.asdict(row) | {"context": row.context or []}
    if not rows:
        raise TachyError(f"{data} holds no rows; give a .jsonl file or a folder of them")
    return rows

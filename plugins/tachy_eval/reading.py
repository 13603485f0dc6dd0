"""Tell what kind of data a file holds, and read the kinds that the toolkit does not."""

import dataclasses
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tachy_toolkit.files import (
    INTENT_COLUMNS,
    STANDARD,
    TEXT_COLUMNS,
    FileError,
    Layout,
    format_of,
    open_document,
    open_source,
)
from tachy_toolkit.files.folders import own_files
from tachy_toolkit.options import files_in
from tachy_toolkit.terminal import warn

_SAMPLED_LINES = 5  # a log that was cut to size may begin with half a line
_KIND_OF_COLUMN = {"queries": "split", "gold": "spelling"}


def kind_of(data: Path, layout: Layout) -> str | None:
    """None where it may be labelled messages, which only their reader can tell."""
    if data == STANDARD:
        return "shadow" if is_shadow_line(_first_keys_of_standard_input(layout)) else "messages"
    first = data
    if data.is_dir():
        formats = {format_of(path) for path in own_files(data)}
        is_jointbert = any(data.rglob("seq.in"))
        if formats == {"text"} and not is_jointbert:
            return "messages"
        first = min(data.glob("*.jsonl"), default=data)
    if first.is_dir() or (layout.format or format_of(first)) == "rasa":
        return None
    keys = _first_keys(first, layout)
    if is_shadow_line(keys):
        return "shadow"
    for column, kind in _KIND_OF_COLUMN.items():
        if _has_column(first, layout, [column]):
            return kind
    # Objects whose text has another key than `text` would be bad rows to the reader of labelled messages.
    if keys and "text" not in keys and _has_column(first, layout, None):
        return None if _has_column(first, layout, layout.columns[1]) else "messages"
    return None


def is_shadow_line(keys: dict[str, Any]) -> bool:
    return "corrected" in keys and "queries" in keys


def names_intent_column(layout: Layout) -> bool:
    return layout.columns[1] != INTENT_COLUMNS


def read_pairs(data: Path, layout: Layout, *, skip_bad: bool) -> list[tuple[str, str]]:
    """Each `text` with its `gold`."""
    pairs = []
    with open_document(data, _with_column(layout, ["gold"])) as document:
        for line, texts, _, problem in document.records():
            if len(texts) == 2 and all(texts):
                pairs.append((texts[0], texts[1]))
            elif problem or any(texts):
                _reject(f"{data}:{line}: {problem or 'it needs one text and one gold'}", skip_bad=skip_bad)
    if not pairs:
        raise FileError(f"{data} holds no pairs")
    return pairs


def read_messages(data: Path, layout: Layout, *, skip_bad: bool) -> list[str]:
    """Every text of a file or a folder, in any form that `tachy clean` reads."""
    text_names = layout.columns[0]
    columns = [] if text_names == TEXT_COLUMNS else [text_names]
    layout = dataclasses.replace(layout, columns=columns, advice="choose with --text-column")
    messages = []
    for path in files_in(data):
        with open_document(path, _as_json_if_it_is(path, layout)) as document:
            for line, texts, _, problem in document.records():
                messages += [text for text in texts if text.strip()]
                if problem:
                    _reject(f"{path}:{line}: {problem}", skip_bad=skip_bad)
        for note in document.notes:
            warn(f"{path}: {note}")
    if not messages:
        raise FileError(f"{data} holds no messages")
    return messages


def _reject(problem: str, *, skip_bad: bool) -> None:
    if not skip_bad:
        raise FileError(f"{problem}; fix it, or give --skip-bad-rows")
    warn(f"Skipped {problem}")


def _as_json_if_it_is(path: Path, layout: Layout) -> Layout:
    """A log of JSON objects often has a suffix that says nothing."""
    if path != STANDARD and not layout.format and format_of(path) is None and _first_keys(path, layout):
        return dataclasses.replace(layout, format="jsonl")
    return layout


def _first_keys(path: Path, layout: Layout) -> dict[str, Any]:
    """The first JSON object that stands on a line of its own, or an empty one."""
    try:
        with open_source(path, layout.encoding) as source:
            lines = list(islice(source.lines(), _SAMPLED_LINES))
    except FileError:
        return {}  # a workbook, or a file whose own reader will name what is wrong
    for line in lines:
        try:
            content = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(content, dict):
            return content
    return {}


def _first_keys_of_standard_input(layout: Layout) -> dict[str, Any]:
    """A pipe can be read only once, so a copy takes its place."""
    with open_source(STANDARD) as source, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source.stream, copy)
        copy.seek(0)
        os.dup2(copy.fileno(), sys.stdin.fileno())
        keys = _first_keys(STANDARD, layout)
        os.lseek(copy.fileno(), 0, os.SEEK_SET)
    return keys


def _with_column(layout: Layout, names: Sequence[str] | None) -> Layout:
    """The text column, and perhaps one more."""
    columns = [layout.columns[0], names] if names else [layout.columns[0]]
    return dataclasses.replace(layout, columns=columns)


def _has_column(path: Path, layout: Layout, names: Sequence[str] | None) -> bool:
    try:
        with open_document(path, _with_column(layout, names)) as document:
            return any(record.texts or record.problem for record in document.records())
    except FileError:
        return False

"""Read a user's vocabulary: a word list, a file of sentences, or a Rasa `nlu.yml`."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from tachy_toolkit.files import FileError, format_of, read_text


class Entries(NamedTuple):
    lines: list[str]
    patterns: list[re.Pattern[str]]


def read_entries(path: Path) -> Entries:
    text = unicodedata.normalize("NFC", read_text(path))
    if format_of(path) != "rasa":
        return Entries(text.splitlines(), [])
    from tachy_toolkit.files.rasa import read_items, without_markup

    entries = Entries([], [])
    for item in read_items(text, str(path)):
        entries.lines.extend([item.name] if item.kind == "synonym" else [])
        for line, example, problem in item.examples:
            if problem:
                raise FileError(f"{path}:{line}: {problem}")
            if item.kind != "regex":
                entries.lines.append(without_markup(example))
                continue
            try:
                entries.patterns.append(re.compile(example))
            except re.error as error:
                raise FileError(f"{path}:{line}: bad regex {example!r}: {error}") from error
    return entries

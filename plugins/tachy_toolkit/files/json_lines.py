"""JSON Lines. New text is spliced into each line, so numbers, key order and spacing stay as they were."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from tachy_toolkit.files.columns import SAMPLE, check_new, match_columns, no_column, plain
from tachy_toolkit.files.records import Document, FileError, Layout, Outcome, Record, Written
from tachy_toolkit.files.streams import Source

_BETWEEN = re.compile(r"[\s,:]*")
_scan = json.JSONDecoder(parse_int=float).raw_decode  # numbers are only skipped, however long
_BROKEN = (ValueError, RecursionError)


class _Member(NamedTuple):
    """A wanted value at `line[start:end]`: text, a list of texts, or something without text."""

    start: int
    end: int
    value: Any
    column: int


class JsonLines(Document):
    """A path steps through objects by key, and through every item of a list."""

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        lines = source.lines()
        sample = list(islice(lines, SAMPLE))
        self._lines = chain(sample, lines)
        paths: dict[str, tuple[str, ...]] = {}
        for line in sample:
            for path in _paths(_object_in(line), ()):
                paths.setdefault(".".join(path), path)
        filled = [line.strip() for line in sample if line.strip()]
        if filled and (not paths or filled[0] in ("{", "[")):
            raise FileError(f"{source.name} is not JSON Lines, which has one whole object on each line")
        names = list(paths)
        columns = [0] if len(names) == 1 and not layout.columns else match_columns(names, layout, source.name)
        if names and not columns:
            raise no_column([names], layout, source.name)
        self._paths = [paths[names[column]] for column in columns or ()]
        for path in self._paths:
            check_new([other[-1] for other in paths.values() if other[:-1] == path[:-1]], layout, source.name)

    def records(self) -> Iterator[Record]:
        for number, line in enumerate(self._lines, 1):
            try:
                members = self._members(line) if line.strip() else []
                texts = [text for member in members for text in _texts(member.value)]
            except _BROKEN as error:
                yield Record(number, (), (line, []), str(error))
            else:
                yield Record(number, texts, (line, members))

    def _members(self, line: str) -> list[_Member]:
        if problem := self.source.problem_in(line):
            raise ValueError(problem)
        if _object_in(line) is None:
            raise ValueError("it is not a JSON object")
        members = []
        for column, path in enumerate(self._paths):
            found = [_Member(*place, column) for place in self._find(line, line.index("{"), path)]
            if not found:
                raise ValueError(f"it has no {'.'.join(path)!r}")
            members += [member for member in found if member.start]
        return members

    def _find(self, line: str, at: int, path: Sequence[str]) -> Iterator[tuple[int, int, Any]]:
        """Where the path leads from the object or list at `at`. An empty list or a null on the way gives offset 0."""
        closer = {"{": "}", "[": "]"}.get(line[at])
        at = _skip(line, at + 1)
        if closer is None or (closer == "]" == line[at]):
            yield 0, 0, None
            return
        while line[at] != closer:
            key, at = _scan(line, at) if closer == "}" else (None, at)
            value, end = _scan(line, at := _skip(line, at))
            if key is None:
                yield from self._find(line, at, path)
            elif key == path[0] and len(path) > 1:
                yield from self._find(line, at, path[1:])
            elif key == path[0]:
                yield at, end, value
            elif len(path) == 1 and self.layout.into and plain(key) in map(plain, self.layout.into):
                raise ValueError(f"it already has a {key!r}")
            at = _skip(line, end)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        self.source.write_text((self._written(*pair) for pair in records), sink)

    def _written(self, record: Record, outcomes: Sequence[Outcome]) -> str:
        line, members = record.raw
        new = (outcome.text for outcome in outcomes)
        changes = [(member, _replaced(member.value, new)) for member in members]
        for (start, end, old, column), value in sorted(changes, key=lambda change: -change[0].start):
            typed = line[start:end]
            text = typed if value == old else json.dumps(value, ensure_ascii="\\u" in typed)
            if self.layout.into:
                space = " " if line[start - 1] == " " else ""
                text = f"{typed},{space}{json.dumps(self.layout.into[column], ensure_ascii=False)}:{space}{text}"
            line = line[:start] + text + line[end:]
        return str(line)


def _skip(line: str, at: int) -> int:
    between = _BETWEEN.match(line, at)
    return between.end() if between else at


def _object_in(line: str) -> dict[str, Any] | None:
    try:
        value, end = _scan(line := line.strip())
    except _BROKEN:
        return None
    return value if isinstance(value, dict) and end == len(line) else None


def _paths(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _paths(member, (*path, key))
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _paths(item, path)
    elif path:
        yield path


def _texts(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    if isinstance(value, list | dict):
        raise ValueError("its text column holds neither text nor a list of texts")
    return []


def _replaced(value: Any, new: Iterator[str]) -> Any:
    return next(new) if isinstance(value, str) else [next(new) for _ in value] if isinstance(value, list) else value

"""JSON Lines: each line is a record."""

from collections.abc import Iterator
from typing import IO, Any

from tachy_toolkit.files.json_files.fields import Field, JsonFields
from tachy_toolkit.files.json_files.walking import BROKEN, KeyPath, decode, members_at
from tachy_toolkit.files.records import FileError, Layout, Record, Written
from tachy_toolkit.files.sampling import sampled
from tachy_toolkit.files.splices import spliced
from tachy_toolkit.files.streams import Source


class JsonLines(JsonFields):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        sample, self._lines = sampled(source.lines())
        filled = [line.strip() for line in sample if line.strip()]
        objects = [content for content in map(_object_in, filled) if content is not None]
        if filled and (not objects or filled[0] in ("{", "[")):
            raise FileError(
                f"{source.name} is not JSON Lines, which has one whole object on each line; "
                "for one JSON document, give --format json"
            )
        try:
            self.choose_paths(objects)
        except RecursionError as error:
            raise FileError(f"{source.name} is nested too deeply") from error

    def records(self) -> Iterator[Record]:
        for number, line in enumerate(self._lines, 1):
            try:
                fields = self._fields_in(line) if line.strip() else []
            except BROKEN as error:
                yield Record(number, (), (line, []), str(error))
            else:
                yield self.record_of(number, line, fields)

    def _fields_in(self, line: str) -> list[Field]:
        problem = self.source.problem_in(line)
        if problem:
            raise ValueError(problem)
        content = _object_in(line)
        if content is None:
            raise ValueError("it is not a JSON object")
        fields = []
        for column, path in enumerate(self.paths):
            members = list(members_at(line, path))
            if not members and not _ends_empty(content, path):
                raise ValueError(f"it has no {'.'.join(path)!r}")
            fields += [self.field_of(member, column, line) for member in members]
        return fields

    def write(self, records: Written, sink: IO[bytes]) -> None:
        self.source.write_text(self._written_lines(records), sink)

    def _written_lines(self, records: Written) -> Iterator[str]:
        for record, outcomes in records:
            line, _ = record.raw
            yield "".join(spliced(line, self.splices_for(record, outcomes)))


def _object_in(line: str) -> dict[str, Any] | None:
    try:
        content = decode(line)
    except BROKEN:
        return None
    return content if isinstance(content, dict) else None


def _ends_empty(content: Any, path: KeyPath) -> bool:
    """Whether the path runs into a null or an empty list, which is no fault, and not only into missing keys."""
    if isinstance(content, dict):
        return path[0] in content and _ends_empty(content[path[0]], path[1:])
    if isinstance(content, list) and content:
        return any(_ends_empty(item, path) for item in content)
    return True

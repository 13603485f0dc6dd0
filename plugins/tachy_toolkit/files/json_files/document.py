"""One JSON document: each object that holds a chosen text is a record."""

import heapq
from collections.abc import Iterator
from itertools import groupby, repeat
from typing import IO

from tachy_toolkit.files.json_files.fields import Field, JsonFields
from tachy_toolkit.files.json_files.walking import Member, decode, members_at
from tachy_toolkit.files.limits import MAX_JSON_DOCUMENT
from tachy_toolkit.files.records import FileError, Layout, Record, Written
from tachy_toolkit.files.splices import LineCounter, spliced
from tachy_toolkit.files.streams import Source


class JsonDocument(JsonFields):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        self._text = source.text(MAX_JSON_DOCUMENT)
        self._lines = LineCounter(self._text)
        try:
            content = decode(self._text) if self._text.strip() else None
            self.choose_paths([content] if content else [])
        except ValueError as error:
            advice = "if it has one object on each line, give --format jsonl"
            raise FileError(f"{source.name} is not valid JSON ({error}); {advice}") from error
        except RecursionError as error:
            raise FileError(f"{source.name} is nested too deeply") from error

    def records(self) -> Iterator[Record]:
        columns = [zip(members_at(self._text, path), repeat(column)) for column, path in enumerate(self.paths)]
        try:
            for holder_start, members in groupby(heapq.merge(*columns, key=_holder_start), key=_holder_start):
                try:
                    fields = [self.field_of(member, column, self._text) for member, column in members]
                except ValueError as error:
                    yield Record(self._lines.line_at(holder_start), (), (self._text, []), str(error))
                else:
                    yield from self._records_of(fields)
        except RecursionError as error:
            raise FileError(f"{self.source.name} is nested too deeply") from error

    def _records_of(self, fields: list[Field]) -> Iterator[Record]:
        """A list of texts may be the whole document, so each is a record of its own."""
        first = fields[0]
        if len(fields) > 1 or self.layout.into:
            yield self.record_of(self._lines.line_at(first.value.start), self._text, fields)
            return
        for string in first.strings:
            yield self.record_of(self._lines.line_at(string.start), self._text, [first._replace(strings=[string])])

    def write(self, records: Written, sink: IO[bytes]) -> None:
        splices = [splice for record, outcomes in records for splice in self.splices_for(record, outcomes)]
        self.source.write_text(spliced(self._text, splices), sink)


def _holder_start(member_and_column: tuple[Member, int]) -> int:
    return member_and_column[0].holder_start

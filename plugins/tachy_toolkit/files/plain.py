"""Plain text: each line is a record."""

from collections.abc import Iterator
from typing import IO

from tachy_toolkit.files.records import Document, Record, Written


class PlainText(Document):
    has_columns = False

    def records(self) -> Iterator[Record]:
        problem_in = self.source.problem_in
        for number, line in enumerate(self.source.lines(), 1):
            problem = problem_in(line)
            yield Record(number, () if problem else (line.rstrip("\r\n"),), line, problem)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        lines = (new[0].text + record.raw[len(record.texts[0]) :] if new else record.raw for record, new in records)
        self.source.write_text(lines, sink)

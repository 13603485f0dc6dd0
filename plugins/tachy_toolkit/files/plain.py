"""Plain text: each line is a record."""

from collections.abc import Iterator
from typing import IO

from tachy_toolkit.files.records import Document, Record, Written


class PlainText(Document):
    has_columns = False

    def records(self) -> Iterator[Record]:
        for number, line in enumerate(self.source.lines(), 1):
            problem = self.source.problem_in(line)
            texts = () if problem else (line.rstrip("\r\n"),)
            yield Record(number, texts, line, problem)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        self.source.write_text(self._lines(records), sink)

    def _lines(self, records: Written) -> Iterator[str]:
        for record, outcomes in records:
            if outcomes:
                line_end = record.raw[len(record.texts[0]) :]
                yield outcomes[0].text + line_end
            else:
                yield record.raw

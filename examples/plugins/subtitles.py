"""A file format: SubRip subtitles. Try `tachy clean --plugins-dir examples/plugins film.srt`."""

import re
from collections.abc import Iterator
from typing import IO

from tachy import hookimpl
from tachy_toolkit.files import Document, FileFormat, Record, Written

_NOT_SPEECH = re.compile(r"\d*|[\d:,.]+ --> .*")  # a blank line, a cue's number, or its times


class Subtitles(Document):
    has_columns = False

    def records(self) -> Iterator[Record]:
        for number, line in enumerate(self.source.lines(), 1):
            text = line.rstrip("\r\n")
            problem = self.source.problem_in(line)
            texts = [] if problem or _NOT_SPEECH.fullmatch(text) else [text]
            yield Record(number, texts, line, problem)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        self.source.write_text(self._lines(records), sink)

    def _lines(self, records: Written) -> Iterator[str]:
        for record, outcomes in records:
            if outcomes:
                line_end = record.raw.removeprefix(record.texts[0])
                yield outcomes[0].text + line_end
            else:
                yield record.raw


@hookimpl
def file_formats() -> list[FileFormat]:
    return [FileFormat("srt", [".srt"], lambda: Subtitles)]

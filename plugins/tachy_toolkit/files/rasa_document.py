"""A Rasa nlu.yml as a document. Only the words of intent examples change; markup and comments stay."""

import re
from collections.abc import Iterator
from typing import IO

from tachy_toolkit.files.rasa import ANNOTATION, read_items
from tachy_toolkit.files.records import Document, FileError, Layout, Record, Written
from tachy_toolkit.files.streams import Source

_LETTER_ESCAPE = re.compile(r"\\\w")


class RasaDocument(Document):
    has_columns = False
    needs_corrections = True

    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        self._text = "".join(source.lines())
        if problem := source.problem_in(self._text):
            raise FileError(f"{source.name}: {problem}")
        items = read_items(self._text, source.name)
        self._ranges = sorted({span for item in items if item.kind == "intent" for span in item.ranges})

    def records(self) -> Iterator[Record]:
        """`raw` holds, for each character of the text, its offset in the file."""
        number = 1
        counted = 0
        for start, end in self._ranges:
            number += self._text.count("\n", counted, start)
            counted = start
            if _LETTER_ESCAPE.search(self._text, start, end):
                yield Record(number, (), [], "it has escaped letters; write the example as plain text")
                continue
            hidden = set[int]()
            for mark in ANNOTATION.finditer(self._text, start, end):
                hidden.update([mark.start()], range(mark.end(1), mark.end()))
            offsets = [at for at in range(start, end) if at not in hidden]
            yield Record(number, ["".join(self._text[at] for at in offsets)], offsets)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        pieces, done = [], 0
        for record, outcomes in records:
            for fix in (fix for outcome in outcomes for fix in outcome.corrections):
                offsets = record.raw[fix.start : fix.end]
                # A correction across a bracket, or one that adds more than words, could break the file.
                if offsets and offsets[-1] - offsets[0] < len(offsets) and re.fullmatch(r"[\w ]*", fix.replacement):
                    pieces += [self._text[done : offsets[0]], fix.replacement]
                    done = offsets[-1] + 1
        self.source.write_text([*pieces, self._text[done:]], sink)

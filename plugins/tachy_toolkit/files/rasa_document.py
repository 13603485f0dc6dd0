"""A Rasa nlu.yml as a document. Only the words of intent examples change; markup and comments stay."""

import re
from collections.abc import Iterator
from typing import IO, Any

from tachy_toolkit.files.rasa import ANNOTATION, read_items
from tachy_toolkit.files.records import Document, FileError, Layout, Record, Written
from tachy_toolkit.files.streams import Source

_LINE = re.compile(r"[ \t]*(?:-[ \t]*)?([^\r\n]*?)[ \t]*(?:\r\n|\r|\n|\Z)")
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
        nodes = {node for item in items if item.kind == "intent" for node in item.nodes}
        self._nodes = sorted(nodes, key=lambda node: node.start_mark.index)

    def records(self) -> Iterator[Record]:
        """`raw` holds, for each character of the text, its offset in the file."""
        for node in self._nodes:
            start, end = self._extent(node)
            for number, line in enumerate(_LINE.finditer(self._text, start, end), node.start_mark.line + 1):
                is_heading = node.style in ("|", ">") and line.start() == start
                if node.style == '"' and _LETTER_ESCAPE.search(line[1]):
                    yield Record(number, (), [], "it has escaped letters; write the example as plain text")
                elif line[1] and not is_heading and not line[0].lstrip().startswith("#"):
                    hidden = set[int]()
                    for mark in ANNOTATION.finditer(self._text, *line.span(1)):
                        hidden.update([mark.start()], range(mark.end(1), mark.end()))
                    offsets = [at for at in range(*line.span(1)) if at not in hidden]
                    yield Record(number, ["".join(self._text[at] for at in offsets)], offsets)

    def _extent(self, node: Any) -> tuple[int, int]:
        """A scalar's range without its quotes, anchor or tag."""
        start, end = node.start_mark.index, node.end_mark.index
        if properties := re.compile(r"(?:[&!]\S*\s+)+").match(self._text, start):
            start = properties.end()
        return (start + 1, end - 1) if node.style in ("'", '"') else (start, end)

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

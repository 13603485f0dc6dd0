"""Rasa's nlu.yml or nlu.md as a document. Only the words of intent examples change, and no annotated value.

Synonyms, lookups and the bot's actions know such a value as it was typed.
"""

import re
from collections.abc import Iterable, Iterator

from tachy_toolkit.files.limits import MAX_RASA_FILE
from tachy_toolkit.files.passages import MarkedUpDocument, Passage
from tachy_toolkit.files.rasa.items import Item
from tachy_toolkit.files.rasa.markup import ANNOTATION
from tachy_toolkit.files.rasa.reading import read_items
from tachy_toolkit.files.records import Layout
from tachy_toolkit.files.streams import Source

_ESCAPE = re.compile(r"\\[nuUx]")
_QUOTING = re.compile(r"""\\.?|['"]""")
_BRACKET = re.compile(r"[\[\]{}]")


class RasaDocument(MarkedUpDocument):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout, MAX_RASA_FILE)
        items = read_items(self.text, source.name)
        # Through an alias, the same lines may be an intent's examples and a lookup's entries.
        examples = _ranges_of(item for item in items if item.kind == "intent")
        entries = _ranges_of(item for item in items if item.kind != "intent")
        self._ranges = sorted(examples - entries)

    def passages(self) -> Iterator[Passage]:
        for start, end in self._ranges:
            passage = Passage(start)
            done = start
            for annotation in ANNOTATION.finditer(self.text, start, end):
                passage.add_typed(self.text[done : annotation.start()], done)
                passage.add_locked(annotation["words"])
                done = annotation.end()
            passage.add_typed(self.text[done:end], done)
            if _ESCAPE.search(passage.text):
                passage.problem = "it has escaped letters; write the example as plain text"
            elif _BRACKET.search(passage.text):
                passage.lock()  # it is not plain where a mistyped annotation ends
            for quoting in _QUOTING.finditer(passage.text):
                passage.lock(*quoting.span())
            yield passage


def _ranges_of(items: Iterable[Item]) -> set[tuple[int, int]]:
    distinct = {id(item.ranges): item.ranges for item in items}  # aliases share one list
    return {line for ranges in distinct.values() for line in ranges}

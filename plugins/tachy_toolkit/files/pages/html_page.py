"""HTML, as Python's own parser reads it."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from typing import IO

from tachy_toolkit.files.limits import MAX_PAGE
from tachy_toolkit.files.pages.text import CODE_ELEMENTS, CODE_WORD, SERVER_CODE, TEMPLATES, add_text, hide_between
from tachy_toolkit.files.passages import MarkedUpDocument, Passage
from tachy_toolkit.files.records import Layout
from tachy_toolkit.files.streams import Source

_NOT_PROSE = {*CODE_ELEMENTS, "math", "script", "style", "svg", "template", "textarea", "xmp"}
_WITHIN_A_SENTENCE = {"a", "abbr", "b", "em", "font", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u"}
_NEVER_CLOSED = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_CHARSET = re.compile(r"""<meta\b[^<>]{0,200}?charset\s?=\s?["']?([\w-]+)""", re.IGNORECASE)
_LAST_TAG = "<br>"  # fed after the text, to show whether the parser got to the end


class _ProseFinder(HTMLParser):
    """Finds the passages in `markup`, which stands at `start` in the file. Their text comes from `visible`."""

    def __init__(self, markup: str, start: int, visible: str) -> None:
        super().__init__()
        self._markup = markup
        self._start = start
        self._visible = visible
        self._line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", markup))]
        self._skipped_element: str | None = None
        self._skipped_depth = 0
        self._is_in_value = False
        self._passage: Passage | None = None
        self.passages: list[Passage] = []

    @property
    def position(self) -> int:
        """Within the markup."""
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        is_skipped = tag in _NOT_PROSE or (attributes.get("translate") == "no" and tag not in _NEVER_CLOSED)
        if self._skipped_element is None and is_skipped:
            self._skipped_element = tag
        if tag == self._skipped_element:
            self._skipped_depth += 1
        self._is_in_value = tag == "option" and "value" not in attributes  # a form then sends its text
        if tag not in _WITHIN_A_SENTENCE or is_skipped:
            self._passage = None
        elif tag == "a" and self._passage:
            self._passage.add_locked(" ")  # a menu's links may have nothing between them

    def handle_endtag(self, tag: str) -> None:
        self._is_in_value = False
        if tag == self._skipped_element:
            self._skipped_depth -= 1
            if self._skipped_depth == 0:
                self._skipped_element = None
        if tag not in _WITHIN_A_SENTENCE:
            self._passage = None

    def handle_data(self, data: str) -> None:
        """`data` has its references read, so the text is taken from the file."""
        if self._skipped_element or self._is_in_value or (self._passage is None and data.isspace()):
            return
        start = self.position
        if self._passage is None:
            self._passage = Passage(self._start + start)
            self.passages.append(self._passage)
        next_tag = self._markup.find("<", start)
        if next_tag == start:  # it opens no tag
            self._passage.add_locked("<")
        elif next_tag > start:
            add_text(self._passage, self._visible, self._start + start, self._start + next_tag)


def passages_in_html(typed: str, start: int, visible: str) -> Iterator[Passage]:
    """`typed` stands at `start` in the file, and `visible` is the whole file with its templates hidden."""
    markup = hide_between(typed, SERVER_CODE) + _LAST_TAG
    finder = _ProseFinder(markup, start, visible)
    # The parser is not closed, since it would then guess at unfinished markup, and in quadratic time.
    with suppress(AssertionError):  # its way to give up on a bad declaration
        finder.feed(markup)
    for passage in finder.passages:
        passage.lock_words(CODE_WORD)
        yield passage
    if finder.position < len(typed):
        rest = Passage(start + finder.position)
        rest.problem = "the markup that begins here is broken or never closed, so the rest is not read"
        yield rest


class HtmlPage(MarkedUpDocument):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout, MAX_PAGE)
        declared = _CHARSET.search(self.text)
        self._declares_old_encoding = bool(declared and not declared[1].lower().startswith("utf"))

    def passages(self) -> Iterator[Passage]:
        return passages_in_html(self.text, 0, hide_between(self.text, TEMPLATES))

    def typed(self, replacement: str) -> str:
        escaped = html.escape(replacement, quote=False)
        if self._declares_old_encoding and self.text.isascii():
            return escaped.encode("ascii", "xmlcharrefreplace").decode()
        return escaped

    def write_pieces(self, pieces: Iterator[str], sink: IO[bytes]) -> None:
        # For a browser, a byte order mark overrules the encoding that the page declares.
        self.source.write_text(pieces, sink, mark_utf8=True)

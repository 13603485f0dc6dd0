"""A Markdown page. Front matter, formulas and templates are left alone."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it.token import Token

from tachy_toolkit.files.limits import MAX_PAGE
from tachy_toolkit.files.pages.html_page import passages_in_html
from tachy_toolkit.files.pages.markdown_parser import NOT_TEXT, MarkdownParser
from tachy_toolkit.files.pages.text import CODE_ELEMENTS, CODE_WORD, TEMPLATES, add_text, hide_between
from tachy_toolkit.files.passages import MarkedUpDocument, Passage
from tachy_toolkit.files.records import Layout
from tachy_toolkit.files.streams import Source

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*[\r\n].*?[\r\n](?:\1|\.\.\.)(?=\s|\Z)", re.DOTALL)
_CODE_BETWEEN = {"$$": "$$"} | {f"<{tag}": f"</{tag}>" for tag in CODE_ELEMENTS}
_LINK_WITHIN_PAGE = re.compile(r"""(?:\]\(|\]: |href=["'])#([^\s()"'#]+)""")
_LINE_END = re.compile(r"\r\n?|\n")
_UNDERSCORES_IN_WORD = re.compile(r"(?<=\w)_+[^\W_]")  # these are no emphasis
_SILENT_MARKUP = re.compile(r"[*_~\[]*")  # it parts no words


class MarkdownPage(MarkedUpDocument):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout, MAX_PAGE)
        front_matter = _FRONT_MATTER.match(self.text)
        body_start = front_matter.end() if front_matter else 0
        self._body = re.sub(r"[^\r\n]", " ", self.text[:body_start]) + self.text[body_start:]
        self._visible = hide_between(self._body, TEMPLATES | _CODE_BETWEEN)
        self._line_starts = [0, *(line_end.end() for line_end in _LINE_END.finditer(self.text)), len(self.text)]
        self._anchors = {unquote(anchor).lower() for anchor in _LINK_WITHIN_PAGE.findall(self.text)}
        self._parser = MarkdownParser()
        self._done = 0  # the offset up to which content has been found in the file

    def passages(self) -> Iterator[Passage]:
        is_heading = False
        for token in self._parser.blocks(self._body):
            if token.map and token.type == "html_block" and token.level == 0:
                start, end = (self._line_starts[line] for line in token.map)
                passages = passages_in_html(self._body[start:end], start, self._visible)
                # Such a block ends at a blank line, so its markup may well be unfinished.
                yield from (passage for passage in passages if not passage.problem)
            elif token.map and token.type == "inline":
                passage = self._passage_in(token, token.map[0])
                if is_heading and _anchor_for(passage.text) in self._anchors:
                    passage.lock()  # a link leads to it by its words
                yield passage
            is_heading = token.type == "heading_open"

    def _passage_in(self, token: Token, first_line: int) -> Passage:
        masked = self._parser.only_text(token.content)
        passage = Passage(self._line_starts[first_line])
        offset = 0
        for number, line in enumerate(token.content.split("\n"), first_line):
            indent = len(line) - len(line.lstrip())
            start = self._find(line.strip(), number)
            if start is not None:
                end = offset + len(line.rstrip())
                self._add_line(passage, masked[offset + indent : end], start)
            passage.add_locked(" ")
            offset += len(line) + 1
        passage.lock_words(CODE_WORD)
        return passage

    def _find(self, content: str, line: int) -> int | None:
        """Where a line of content stands in the file, after its bullets or the table cells before it."""
        start = max(self._done, self._line_starts[line])
        end = self._line_starts[line + 1]
        found = self._body.find(content, start, end)
        if found < 0:
            self._done = end  # the parser changed it, as it does an escaped pipe; the rest of the line is left alone
            return None
        self._done = found + len(content)
        return found

    def _add_line(self, passage: Passage, masked: str, line_start: int) -> None:
        for run in re.finditer(f"{NOT_TEXT}+|[^{NOT_TEXT}]+", masked):
            start = line_start + run.start()
            end = line_start + run.end()
            markup = self._body[start:end]
            if not run[0].startswith(NOT_TEXT):
                add_text(passage, self._visible, start, end)
            elif markup.startswith("\\"):
                passage.add_locked(markup[1:2])
            elif _UNDERSCORES_IN_WORD.match(self._body, start):
                passage.add_locked(markup)
            elif not _SILENT_MARKUP.fullmatch(markup):
                passage.add_locked(" ")


def _anchor_for(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")

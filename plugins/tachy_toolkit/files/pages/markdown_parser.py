"""markdown-it, for CommonMark with tables, made to tell which characters are text. Its tokens have no offsets."""

import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Rule = Callable[[StateInline, bool], bool]
NOT_TEXT = "\0"  # markdown-it replaces this character, so no content has it
# What CommonMark takes for text, but a page's own tools do not.
_EXTENSIONS = re.compile(
    r"""
      \[ [^\[\]]* \] (?! \( | \[[^\]] )        # a label that is its own reference; [^note], [!TIP], [[page]]
    | \] \( [^()]* \)                          # an address that CommonMark finds faulty
    | \{ [^{}]* \}                             # {#anchor}, {.class}
    | \$ [^\s$] [^$\n]* (?<!\s) \$             # a formula
    | : \w+ :                                  # an emoji
    | ^ [ \t]* (?: !!! | ::: | \?\?\? ) [ \t]* \w+   # the kind of a call-out
    """,
    re.VERBOSE | re.MULTILINE,
)


class MarkdownParser:
    def __init__(self) -> None:
        self._parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._parser.core.ruler.disable("inline")  # each block's content is parsed when its turn comes
        self._parser.inline.ruler.at("text", self._noting(rules_inline.text))
        self._parser.inline.ruler.at("entity", self._noting(rules_inline.entity))
        self._parser.inline.ruler.push("punctuation", self._noting(_punctuation))
        self._references: dict[str, Any] = {}
        self._content = ""
        self._masked: list[str] = []

    def blocks(self, text: str) -> list[Token]:
        return self._parser.parse(text, self._references)

    def only_text(self, content: str) -> str:
        """A block's content, with NOT_TEXT for each character of markup, code or an address."""
        self._content = content
        self._masked = [NOT_TEXT] * len(content)
        self._parser.inline.parse(content, self._parser, self._references, [])
        for extension in _EXTENSIONS.finditer(content):
            self._masked[extension.start() : extension.end()] = NOT_TEXT * len(extension[0])
        return "".join(self._masked)

    def _noting(self, rule: Rule) -> Rule:
        def run(state: StateInline, is_trial: bool) -> bool:
            start = state.pos
            has_matched = rule(state, is_trial)
            # An image's description is parsed from a text of its own, and is an attribute.
            if has_matched and not is_trial and state.src is self._content:
                self._masked[start : state.pos] = self._content[start : state.pos]
            state.pending = ""  # it would grow with each piece of text, and no token is wanted
            return has_matched

        return run


def _punctuation(state: StateInline, is_trial: bool) -> bool:
    """The last rule: a character that no other one took is text."""
    state.pos += 1
    return True

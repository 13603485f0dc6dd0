"""What the text of Markdown and HTML has in common: character references, templates and words that are code."""

import html
import re
from collections.abc import Mapping

from tachy_toolkit.files.passages import Passage

HIDDEN = "\x1f"  # stands for each character of a template, so that offsets hold
CODE_ELEMENTS = ("code", "kbd", "pre", "samp", "tt", "var")
# What opens a template's code, and what closes it.
SERVER_CODE = {"<%": "%>", "<?": "?>"}
TEMPLATES = SERVER_CODE | {"{{": "}}", "{%": "%}", "{#": "#}", "${": "}"}
# Paths, file names, identifiers, slugs, options and tags.
CODE_WORD = re.compile(r"\w[_/\\=.:]+\w|\w-\w+-\w|^[-$/\\@#.]+\w")
_REFERENCE_OR_HIDDEN = re.compile(rf"&#?\w{{1,32}};?|{HIDDEN}+")
_LINE_ENDS_AS_SPACES = str.maketrans("\r\n", "  ")


def hide(text: str) -> str:
    return re.sub(r"[^\r\n]", HIDDEN, text)


def hide_between(text: str, closers: Mapping[str, str]) -> str:
    """Hide each opener, up to its closer. One that is never closed is ordinary text."""
    pieces = []
    done = 0
    unclosed = set()
    for opener in re.finditer("|".join(map(re.escape, closers)), text):
        if opener.start() < done or opener[0] in unclosed:
            continue
        closer = closers[opener[0]]
        closer_start = text.find(closer, opener.end())
        if closer_start < 0:
            unclosed.add(opener[0])
            continue
        end = closer_start + len(closer)
        pieces += [text[done : opener.start()], hide(text[opener.start() : end])]
        done = end
    return "".join([*pieces, text[done:]])


def add_text(passage: Passage, text: str, start: int, end: int) -> None:
    """Add `text[start:end]`, with its character references read."""
    done = start
    for special in _REFERENCE_OR_HIDDEN.finditer(text, start, end):
        passage.add_typed(text[done : special.start()].translate(_LINE_ENDS_AS_SPACES), done)
        meaning = " " if special[0].startswith(HIDDEN) else html.unescape(special[0])
        if len(meaning) == 1 and not meaning.isspace():
            passage.add_escaped(meaning, *special.span())
        else:
            passage.add_locked(meaning)
        done = special.end()
    passage.add_typed(text[done:end].translate(_LINE_ENDS_AS_SPACES), done)

"""Read a message that is written with inline marks. `README.md` in this folder explains them."""

import re
from typing import Any

TURN_MARK = " >> "
CUT_MARK = "|"
_COPIED = re.compile(r"<[^>]*>")
_DROPPED = re.compile(r"\[[^\]]*\]")
_ASK = re.compile(r"\{[^}]*\}")
_BRACKETS = re.compile(r"[][<>{}]")


def read_marked(line: str) -> dict[str, Any]:
    """A split row. Its `asks` are the ranges of `text` that ask for something."""
    *context, marked = line.replace("\\n", "\n").split(TURN_MARK)
    queries = [_plain(_DROPPED.sub("", request)) for request in marked.split(CUT_MARK)]
    typed = _COPIED.sub("", marked).replace(CUT_MARK, " ")
    asks = [(_plain_offset(typed, ask.start()), _plain_offset(typed, ask.end())) for ask in _ASK.finditer(typed)]
    return {"text": _plain(typed), "queries": queries, "context": context, "asks": asks}


def _plain_offset(marked: str, offset: int) -> int:
    return len(_plain(marked[:offset]))


def _plain(marked: str) -> str:
    return re.sub(" +", " ", _BRACKETS.sub("", marked)).strip()

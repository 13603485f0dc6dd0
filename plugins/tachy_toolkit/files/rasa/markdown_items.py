"""The nlu.md of Rasa 1 and 2. Rasa reads it line by line, not as Markdown, and so does this."""

import re

from tachy_toolkit.files.rasa.items import KINDS, Example, Item, LookupFile

_COMMENT = re.compile(r"<!--.*?(?:--!?>|\Z)", re.DOTALL)
_HIDDEN = "\0"  # stands for each character of a comment, so that offsets and line numbers hold
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_HEADING = re.compile(r"##+([^#:][^:]*):(.+)")
_BULLET = re.compile(r"[\s\0]*[-*+]\s*")


def read_markdown(text: str) -> list[Item]:
    items = []
    item = None
    for number, line in enumerate(_LINE.finditer(_COMMENT.sub(_hide, text)), 1):
        visible = line[1].replace(_HIDDEN, "").strip()
        heading = _HEADING.match(visible)
        bullet = _BULLET.match(line[1])
        if heading:
            item = Item(heading[1].strip().lower(), heading[2].strip())
            if item.kind not in KINDS:
                item.examples.append(Example(number, "", f"a section must be one of {', '.join(KINDS)}"))
            items.append(item)
        elif item is None or item.kind not in KINDS or not visible.strip("-*+") or visible.startswith("#"):
            continue
        elif bullet:
            item.examples.append(Example(number, visible[1:].strip()))
            item.ranges.append(_range_of(line, bullet.end()))
        elif item.kind == "lookup":
            item.files.append(LookupFile(number, visible))
    return items


def _hide(comment: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", _HIDDEN, comment[0])


def _range_of(line: re.Match[str], start: int) -> tuple[int, int]:
    """The example up to its first comment."""
    example = line[1][start:].partition(_HIDDEN)[0].rstrip()
    return line.start() + start, line.start() + start + len(example)

"""Recognise what a text holds, where its file's name does not tell."""

import csv
import re
from collections import Counter

from tachy_toolkit.files.columns import plain
from tachy_toolkit.files.names import TEXT_COLUMNS

_NLU_KEY = re.compile(r"(?:^|[\r{])[ \t]*[\"']?nlu[\"']?[ \t]*:", re.MULTILINE)
_RASA_JSON = re.compile(r'\s*\{.*"rasa_nlu_data"\s*:', re.DOTALL)
_FENCE_OR_RASA_HEADING = re.compile(
    r"(?:^|\r)[ \t]*(?:(?P<fence>```|~~~)|##+[ \t]*(?:intent|synonym|regex|lookup)[ \t]*:)",
    re.MULTILINE | re.IGNORECASE,
)
_RASA_DIALOGUE = re.compile(
    r"^[ \t]*- *(?:utter|action|respond)_[\w/-]+[ \t\r]*$|^\* \w+/\w+[ \t\r]*\n[ \t]+- ", re.MULTILINE
)
_FENCE = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[[\s\[]*[{"]|[\[{]\s*\Z)')
_HTML_START = re.compile(r"\s*<(?:!doctype|!--|html|head|body|div|p|h[1-6]|section|table|ul|a)[\s>]", re.IGNORECASE)
_MARKDOWN_START = re.compile(r"#{1,6} |---\r?\n\w+:")
_TABLE_SAMPLE = 30  # lines
_LEAST_REGULAR = 0.7  # the share of a table's first lines that have the same number of cells
_LONGEST_NAME = 6  # words, of a column


def has_nlu_key(text: str) -> bool:
    """Whether it has the top-level key of Rasa's nlu.yml."""
    return bool(_NLU_KEY.search(text))


def is_rasa_json(text: str) -> bool:
    return bool(_RASA_JSON.match(text))


def is_rasa_markdown(text: str) -> bool:
    """Whether it has a heading such as `## intent:greet`. A README may quote one in a code block."""
    is_in_code = False
    for match in _FENCE_OR_RASA_HEADING.finditer(text):
        if match["fence"]:
            is_in_code = not is_in_code
        elif not is_in_code:
            return True
    return False


def is_rasa_dialogue(text: str) -> bool:
    """Whether it is the stories or responses of Rasa 1, whose list items are names of intents and actions."""
    return bool(_RASA_DIALOGUE.search(text)) and not _FENCE.search(text)


def is_facebook_export(text: str) -> bool:
    return '"sender_name"' in text and '"timestamp_ms"' in text


def json_format_of(text: str) -> str | None:
    """`jsonl`, `json`, or None for what does not begin as JSON does."""
    if not _JSON_START.match(text):
        return None
    first_line, line_end, _ = text.lstrip().partition("\n")
    if first_line.startswith("["):
        return "json"
    is_whole_object = first_line.rstrip().endswith("}")
    return "jsonl" if is_whole_object or not line_end else "json"


def page_format_of(text: str) -> str | None:
    if _HTML_START.match(text):
        return "html"
    return "markdown" if _FENCE.search(text) or _MARKDOWN_START.match(text) else None


def is_program(text: str) -> bool:
    return text.startswith(("#!/", "<?xml", "<?php"))


def table_format_of(text: str, *, needs_known_header: bool) -> str | None:
    """`csv` or `tsv` if the first lines are cut into equally many cells, and not as commas cut prose."""
    lines = [line for line in text.splitlines()[:_TABLE_SAMPLE] if line.strip()]
    for delimiter in "\t,;|":
        try:
            rows = list(csv.reader(lines, delimiter=delimiter))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        first = next(row for row in rows if len(row) == width)
        has_spaces = any(cell.startswith(" ") for cell in first)
        has_known_header = _has_text_column(first)
        if has_known_header and has_spaces:
            is_table = count > 1 and count == len(rows)
        elif has_known_header:
            is_table = count >= len(rows) / 2
        elif needs_known_header:
            is_table = False
        elif len(rows) == 1:  # a pipe may have sent only the header so far
            is_table = width > 2 and all(cell.isidentifier() for cell in first)
        else:
            is_table = count > 1 and count >= _LEAST_REGULAR * len(rows) and not has_spaces
        if is_table:
            return "tsv" if delimiter == "\t" else "csv"
    return None


def _has_text_column(cells: list[str]) -> bool:
    is_short = all(len(cell.split()) <= _LONGEST_NAME for cell in cells)
    return is_short and any(plain(cell) in TEXT_COLUMNS for cell in cells)

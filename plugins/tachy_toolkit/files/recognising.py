"""Recognise what a text holds, where its file's name does not tell."""

import re

_NLU_KEY = re.compile(r"(?:^|[\r{])[ \t]*[\"']?nlu[\"']?[ \t]*:", re.MULTILINE)
_RASA_JSON = re.compile(r'\s*\{.*"rasa_nlu_data"\s*:', re.DOTALL)
_FENCE_OR_RASA_HEADING = re.compile(
    r"(?:^|\r)[ \t]*(?:(?P<fence>```|~~~)|##+[ \t]*(?:intent|synonym|regex|lookup)[ \t]*:)",
    re.MULTILINE | re.IGNORECASE,
)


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

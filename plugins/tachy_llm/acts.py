"""Read the dialogue act and its slots back from one of tachy's own sentences."""

import re
from typing import NamedTuple

from tachy_dialogue.language import read_data

REQUEST = "{request}"  # stands for the customer's words, which never leave
_DATA = read_data("sentences.toml")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PRONOUN = r"[^\W\d]+(?:[ /][^\W\d]+)?"
_PRONOUN_SLOTS = ("i", "you")
_KNOWN_SLOTS = {*_PRONOUN_SLOTS, "request", "a"}  # any other could hold something private


class Act(NamedTuple):
    name: str
    plain: str  # tachy's own sentence, with REQUEST in it
    pronouns: dict[str, str]
    request: str | None  # with its quotes


def _pattern(template: str) -> re.Pattern[str]:
    opening, closing = map(re.escape, _DATA["forms"]["quoted"].split("{}"))
    patterns = dict.fromkeys(_PRONOUN_SLOTS, _PRONOUN)
    patterns["request"] = f"{opening}.*{closing}"
    patterns["a"] = f"(?:{re.escape(_DATA['forms']['polite_ending'])})?"
    pieces = _PLACEHOLDER.split(template)  # texts, with a placeholder's name between each two
    pattern = re.escape(pieces[0])
    for name, text in zip(map(str.lower, pieces[1::2]), pieces[2::2], strict=True):
        is_repeated = f"(?P<{name}>" in pattern
        pattern += f"(?P={name})" if is_repeated else f"(?P<{name}>{patterns[name]})"
        pattern += re.escape(text)
    return re.compile(pattern, re.IGNORECASE)


def _may_be_worded(template: str) -> bool:
    """Not a button's title, which has no placeholder. Nor a question, whose yes could run a command."""
    placeholders = set(map(str.lower, _PLACEHOLDER.findall(template)))
    return bool(placeholders) and placeholders <= _KNOWN_SLOTS and "?" not in template


_PATTERNS = {name: _pattern(template) for name, template in _DATA["acts"].items() if _may_be_worded(template)}


def act_of(sentence: str) -> Act | None:
    """None for any other text, such as the owner's own wording, or another plugin's, which could hold anything."""
    for name, pattern in _PATTERNS.items():
        match = pattern.fullmatch(sentence)
        if match is None:
            continue
        slots = match.groupdict()
        pronouns = {slot: slots[slot].lower() for slot in _PRONOUN_SLOTS if slot in slots}
        if "request" not in slots:
            return Act(name, sentence, pronouns, None)
        start, end = match.span("request")
        return Act(name, sentence[:start] + REQUEST + sentence[end:], pronouns, slots["request"])
    return None

"""Entities as Rasa writes them: marked in an example, as in `đi [Huế](city)`, or as JSON objects with offsets."""

import json
import re
from typing import Any

import msgspec

from tachy import Slot

ANNOTATION = re.compile(
    r"""
    \[ (?P<words> [^\[\]]+ ) \]
    (?P<label>
        \( [^()]+ \)             # (city), or (city:Hà Nội)
      | \{ [^{}]+ \}             # {"entity": "city", "role": "to"}
      | \[ \s* \{ [^\[\]]* \]    # a list of such objects
      | \[ \]
    )
    """,
    re.VERBOSE,
)


class Entity(msgspec.Struct):
    entity: str
    start: int
    end: int
    value: Any = None
    role: str | int | None = None
    group: str | int | None = None

    def as_slot(self) -> Slot:
        return Slot(self.entity, self.start, self.end, self.value, _name(self.role), _name(self.group))


def without_markup(example: str) -> str:
    return ANNOTATION.sub(r"\g<words>", example)


def parse_markup(example: str) -> tuple[str, list[Slot]]:
    """The plain text and its entities. Bad markup is a ValueError."""
    slots = []
    removed = 0
    for match in ANNOTATION.finditer(example):
        words = match["words"]
        start = match.start() - removed
        end = start + len(words)
        removed += len(match[0]) - len(words)
        for label in _labels(match["label"], words):
            entity = label.get("entity") if isinstance(label, dict) else None
            if not entity or not isinstance(entity, str):
                raise ValueError(f"the annotation of [{words}] names no entity")
            role = _name(label.get("role"))
            group = _name(label.get("group"))
            slots.append(Slot(entity, start, end, label.get("value"), role, group))
    return without_markup(example), slots


def _labels(typed: str, words: str) -> list[Any]:
    if typed.startswith("("):
        entity, _, value = typed[1:-1].partition(":")
        return [{"entity": entity.strip(), "value": value or None}]
    try:
        labels = json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the annotation of [{words}] is not valid JSON") from error
    return labels if isinstance(labels, list) else [labels]


def _name(value: object) -> str | None:
    """People number their groups."""
    return None if value is None else str(value)

"""Read an NLU's reply through its mapping."""

import re
from typing import Any

from tachy import Intent, Slot, Understanding
from tachy_upstream.settings import Mapping, UpstreamError


def read_reply(reply: Any, text: str, mapping: Mapping) -> Understanding:
    if mapping.status and (status := _at(reply, mapping.status)) != 200:
        raise UpstreamError(f"the upstream reported status {status if isinstance(status, int) else 'unknown'}")
    if not isinstance(reply, dict | list) or _at(reply, mapping.intent, _MISSING) is _MISSING:
        raise UpstreamError(f"the upstream's reply has no `{mapping.intent}`; check the preset and the mapping")
    best = _intents(_at(reply, mapping.intent), mapping)
    ranking = _intents(_at(reply, mapping.ranking), mapping) if mapping.ranking else best
    slots = [slot for entity in entities_in(reply, mapping) if (slot := read_entity(entity, text, mapping))]
    return Understanding(best[0] if best and best[0].name not in mapping.no_intent else None, slots, ranking)


_MISSING = object()


def _at(value: Any, path: str, default: Any = None) -> Any:
    for key in path.split(".") if path else ():
        if isinstance(value, list) and key.isdigit() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            return default
    return value


def _intents(value: Any, mapping: Mapping) -> list[Intent]:
    intents = []
    for item in value if isinstance(value, list) else [value]:
        name = item if isinstance(item, str) else _at(item, mapping.intent_name)
        confidence = _at(item, mapping.intent_confidence)
        if name and isinstance(name, str):
            intents.append(Intent(name, min(max(confidence, 0), 1) if isinstance(confidence, int | float) else 1.0))
    return intents


def entities_in(reply: Any, mapping: Mapping) -> list[dict[str, Any]]:
    found = _at(reply, mapping.entities)
    groups = found.values() if isinstance(found, dict) else [found]
    return [entity for group in groups if isinstance(group, list) for entity in group if isinstance(entity, dict)]


def read_entity(entity: dict[str, Any], text: str, mapping: Mapping) -> Slot | None:
    """Services count offsets in different units, so the entity's own text has the last word."""
    name, role, value = (_at(entity, path) for path in (mapping.entity_name, mapping.entity_role, mapping.entity_value))
    if not isinstance(name, str):
        return None
    start, end = _at(entity, mapping.entity_start), _at(entity, mapping.entity_end)
    fits = type(start) is int and type(end) is int and 0 <= start <= end <= len(text)
    surface = _at(entity, mapping.entity_text) if mapping.entity_text else None if fits else value
    if surface and isinstance(surface, str) and not (fits and text[start:end] == surface):
        near = start if type(start) is int else 0
        spans = [match.span() for match in re.finditer(re.escape(surface), text, re.IGNORECASE)]
        # Bytes and UTF-16 units only ever overstate an offset.
        if span := min(spans, key=lambda span: (span[0] > near, abs(span[0] - near)), default=None):
            (start, end), fits = span, True
    start, end = (start, end) if fits else (0, 0)
    # A value that only repeats the text is left to the kernel, which gives the real words and not a masked copy.
    value = None if value == text[start:end] else value
    return Slot(name, start, end, value, role if isinstance(role, str) and role != name else None)

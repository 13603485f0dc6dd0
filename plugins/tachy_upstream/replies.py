"""Read an NLU's reply through its mapping."""

import re
from typing import Any

from tachy import Intent, Slot, Span, Understanding
from tachy_upstream.mappings import NluMapping, RequestMapping
from tachy_upstream.paths import value_at, values_at
from tachy_upstream.settings import UpstreamError


def read_reply(reply: Any, text: str, mapping: NluMapping) -> Understanding:
    check_reported_status(reply, mapping)
    if not isinstance(reply, dict | list) or not values_at(reply, mapping.intent):
        raise UpstreamError(f"the upstream's reply has no `{mapping.intent}`; check the preset and the mapping")
    best_first = _intents(value_at(reply, mapping.intent), mapping)
    ranking = _intents(value_at(reply, mapping.ranking), mapping) if mapping.ranking else best_first
    has_intent = best_first and best_first[0].name not in mapping.no_intent
    slots = [_slot(entity, text, mapping) for entity in _entities(reply, mapping)]
    return Understanding(best_first[0] if has_intent else None, slots, ranking)


def check_reported_status(reply: Any, mapping: RequestMapping) -> None:
    """Some services answer 200 and report their failure in the body."""
    if not mapping.status:
        return
    status = value_at(reply, mapping.status)
    if status != 200:
        raise UpstreamError(f"the upstream reported status {status if isinstance(status, int) else 'unknown'}")


def _intents(found: Any, mapping: NluMapping) -> list[Intent]:
    items = found if isinstance(found, list) else [found]
    intents = []
    for item in items:
        name = item if isinstance(item, str) else value_at(item, mapping.intent_name)
        confidence = value_at(item, mapping.intent_confidence)
        if not isinstance(confidence, int | float):
            confidence = 1.0
        if name and isinstance(name, str):
            intents.append(Intent(name, min(max(confidence, 0), 1)))
    return intents


def _entities(reply: Any, mapping: NluMapping) -> list[dict[str, Any]]:
    """Those that have a name."""
    found = value_at(reply, mapping.entities)
    groups = found.values() if isinstance(found, dict) else [found]
    lists = [group for group in groups if isinstance(group, list)]
    listed = [entity for group in lists for entity in group if isinstance(entity, dict)]
    return [entity for entity in listed if isinstance(value_at(entity, mapping.entity_name), str)]


def _slot(entity: dict[str, Any], text: str, mapping: NluMapping) -> Slot:
    name = value_at(entity, mapping.entity_name)
    role = value_at(entity, mapping.entity_role)
    if not isinstance(role, str) or role == name:
        role = None
    value = value_at(entity, mapping.entity_value)
    if value is None:
        value = {part: entity[part] for part in mapping.entity_parts if part in entity} or None
    start, end = _place(entity, value, text, mapping)
    if value == text[start:end]:
        value = None  # left to the kernel, which gives the real words and not a masked copy
    return Slot(name, start, end, value, role)


def _place(entity: dict[str, Any], value: Any, text: str, mapping: NluMapping) -> Span:
    """Services count offsets in different units, so the entity's own words have the last word."""
    start = value_at(entity, mapping.entity_start)
    end = value_at(entity, mapping.entity_end)
    fits = type(start) is int and type(end) is int and 0 <= start <= end <= len(text)
    stated = Span(start, end) if fits else Span(0, 0)
    if fits and not mapping.entity_text:
        return stated
    words = value_at(entity, mapping.entity_text) if mapping.entity_text else value
    if not isinstance(words, str) or not words or text[stated.start : stated.end] == words:
        return stated
    return _nearest(words, text, start if type(start) is int else 0) or stated


def _nearest(words: str, text: str, stated_start: int) -> Span | None:
    """Bytes and UTF-16 units only ever overstate an offset, so a match before it comes first."""
    spans = [Span(*match.span()) for match in re.finditer(re.escape(words), text, re.IGNORECASE)]
    earlier = [span for span in spans if span.start <= stated_start]
    if earlier:
        return earlier[-1]
    return spans[0] if spans else None

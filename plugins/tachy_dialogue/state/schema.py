"""What single requests show of a bot: which slots each intent takes, and the words around their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from tachy import Slot
from tachy_dialogue.language import LANGUAGE, entries
from tachy_dialogue.words import Run, Words

REQUEST_MARKS = frozenset(entries(LANGUAGE["requests"]["marks"]))
LONGEST_LABEL = 2  # words
Example = tuple[str, str, Sequence[Slot]]  # a text, its intent and its slots
_DIGITS = re.compile(r"\d+")


class SlotSchema(msgspec.Struct):
    """`leads` and `units` give, for words that stand before or after a value, how often such a value is beside them."""

    values: dict[str, Any] = {}  # each way to say a value, and the value if the NLU gives another
    leads: dict[str, float] = {}
    units: dict[str, float] = {}


class Schema(msgspec.Struct):
    intents: dict[str, dict[str, float]] = {}  # for each slot, the share of an intent's examples that have it
    slots: dict[str, SlotSchema] = {}
    frame_words: list[str] = []  # those that stand outside the values
    fillers: dict[str, str] = {}  # for a slot in the bot's domain, the entity and role that fill it


def slot_name(slot: Slot) -> str:
    return f"{slot.entity}.{slot.role}" if slot.role else slot.entity


def entity_and_role(name: str) -> tuple[str, str | None]:
    entity, _, role = name.partition(".")
    return entity, role or None


def marks_a_request(slot: Slot) -> bool:
    return slot.entity in REQUEST_MARKS or slot.role in REQUEST_MARKS


def shape_of(plain_words: Sequence[str]) -> str:
    return _DIGITS.sub("0", " ".join(plain_words))


def learn_schema(examples: Iterable[Example]) -> Schema:
    sizes = Counter[str]()
    taken = defaultdict[str, Counter[str]](Counter)
    slots = defaultdict[str, SlotSchema](SlotSchema)
    leads = defaultdict[str, Counter[str]](Counter)
    units = defaultdict[str, Counter[str]](Counter)
    outside = Counter[str]()  # words and pairs of words that are in no value
    for text, intent, found in examples:
        words = Words(text)
        told = [(slot, words.between(slot.start, slot.end)) for slot in found if not marks_a_request(slot)]
        inside = {number for _, run in told for number in run.numbers()}
        labels = _labels(words, inside)
        outside.update(labels.values())
        sizes[intent] += 1
        taken[intent].update({slot_name(slot) for slot, _ in told})
        for slot, run in told:
            name = slot_name(slot)
            slots[name].values[text[slot.start : slot.end]] = slot.value
            leads[name].update(label for place, label in labels.items() if place.end == run.start)
            units[name].update(label for place, label in labels.items() if place == (run.end, run.end + 1))
    for name, schema in slots.items():
        schema.leads = _reliabilities(leads[name], outside)
        schema.units = _reliabilities(units[name], outside)
    intents = {}
    for intent, size in sizes.items():
        intents[intent] = {name: round(count / size, 2) for name, count in sorted(taken[intent].items())}
    return Schema(intents, dict(slots), sorted(label for label in outside if " " not in label))


def _labels(words: Words, inside: set[int]) -> dict[Run, str]:
    labels = {}
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_LABEL, len(words)) + 1):
            if inside.isdisjoint(range(start, end)):
                labels[Run(start, end)] = " ".join(words.keys[start:end])
    return labels


def _reliabilities(beside: Counter[str], anywhere: Counter[str]) -> dict[str, float]:
    """One more sighting is counted against each, so that a word seen once proves little."""
    return {label: round(count / (anywhere[label] + 1), 2) for label, count in sorted(beside.items())}

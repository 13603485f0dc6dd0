"""Examples with other values in their slots, so that a tagger learns from the words around them."""

import random
import string
from collections import defaultdict
from collections.abc import Sequence

from tachy_toolkit.labelled.datasets import Dataset, Example

MADE_UP = 0.3  # the share of values that no example has
LOWER_CASE = 0.25


def variations(examples: Sequence[Example], dataset: Dataset, count: int, rng: random.Random) -> list[Example]:
    filled = [example for example in examples if example.slots]
    values = _values(filled, dataset, rng)
    return [_varied(example, values, rng) for example in rng.choices(filled, k=count)]


def _values(examples: Sequence[Example], dataset: Dataset, rng: random.Random) -> dict[str, list[str]]:
    """For each entity, the examples' values, their synonyms, and as many again from its lookup table."""
    values = defaultdict(list)
    for text, _, slots in examples:
        for slot in slots:
            values[slot.entity].append(text[slot.start : slot.end])
    for entity, own in values.items():
        seen = set(own)
        own += [text for text, value in dataset.synonyms.items() if value in seen]
        listed = dataset.lookups.get(entity, [])
        own += rng.sample(listed, min(len(listed), len(own)))
    return values


def _varied(example: Example, values: dict[str, list[str]], rng: random.Random) -> Example:
    text = ""
    slots = []
    done = 0
    for slot in sorted(example.slots, key=lambda slot: slot.start):
        if slot.start < done:
            continue
        value = rng.choice(values[slot.entity])
        if rng.random() < MADE_UP:
            value = _made_up(value, rng)
        if rng.random() < LOWER_CASE:
            value = value.lower()
        text += example.text[done : slot.start]
        slots.append(slot._replace(start=len(text), end=len(text) + len(value)))
        text += value
        done = slot.end
    return Example(text + example.text[done:], example.intent, slots)


def _made_up(value: str, rng: random.Random) -> str:
    """Other letters in the same shape. A value with digits keeps its letters, which are its units or its prefix."""
    if any(map(str.isdigit, value)):
        return value
    characters = []
    for character in value:
        letters = string.ascii_uppercase if character.isupper() else string.ascii_lowercase
        characters.append(rng.choice(letters) if character.isalpha() else character)
    return "".join(characters)

"""Rasa's older JSON, with everything under `rasa_nlu_data`."""

import msgspec

from tachy_toolkit.files.rasa.items import Example, Item, LookupFile
from tachy_toolkit.files.rasa.markup import Entity
from tachy_toolkit.files.records import FileError


class _Example(msgspec.Struct):
    text: str
    intent: str | int | None = None
    entities: list[Entity] | None = None


class _Synonym(msgspec.Struct):
    value: str | int | float
    synonyms: list[str] = []


class _Regex(msgspec.Struct):
    name: str
    pattern: str


class _Lookup(msgspec.Struct):
    name: str
    elements: list[str] | str  # the entries, or the name of their file


class _Data(msgspec.Struct):
    common_examples: list[msgspec.Raw] = []  # read one by one, so that a bad one can be skipped
    entity_synonyms: list[_Synonym] = []
    regex_features: list[_Regex] = []
    lookup_tables: list[_Lookup] = []


class _File(msgspec.Struct):
    rasa_nlu_data: _Data


def read_json(text: str, file: str) -> list[Item]:
    try:
        data = msgspec.json.decode(text, type=_File).rasa_nlu_data
    except (ValueError, RecursionError) as error:
        raise FileError(f"{file} is not valid Rasa JSON: {error}") from error
    items = [_intent(typed, f"common_examples[{index}]") for index, typed in enumerate(data.common_examples)]
    for index, synonym in enumerate(data.entity_synonyms):
        examples = [Example(f"entity_synonyms[{index}]", words) for words in synonym.synonyms]
        items.append(Item("synonym", str(synonym.value), examples))
    for index, regex in enumerate(data.regex_features):
        items.append(Item("regex", regex.name, [Example(f"regex_features[{index}]", regex.pattern)]))
    for index, lookup in enumerate(data.lookup_tables):
        items.append(_lookup(lookup, f"lookup_tables[{index}]"))
    return items


def _intent(typed: msgspec.Raw, place: str) -> Item:
    try:
        example = msgspec.json.decode(typed, type=_Example, strict=False)
    except (ValueError, RecursionError) as error:
        return Item("intent", "", [Example(place, "", str(error))])
    name = "" if example.intent is None else str(example.intent)
    slots = [entity.as_slot() for entity in example.entities or ()]
    return Item("intent", name, [Example(place, example.text)], slots={place: slots})


def _lookup(lookup: _Lookup, place: str) -> Item:
    if isinstance(lookup.elements, str):
        return Item("lookup", lookup.name, files=[LookupFile(place, lookup.elements)])
    return Item("lookup", lookup.name, [Example(place, entry) for entry in lookup.elements])

"""Rasa's NLU training data: its items, and the entity markup in their examples."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from tachy import Slot
from tachy_toolkit.files.records import FileError, NotRasaError

KINDS = ("intent", "synonym", "lookup", "regex")
ANNOTATION = re.compile(r"\[([^\[\]]+)\](\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]*\]|\[\])")
_DEEPEST = 50


class Example(NamedTuple):
    line: int
    text: str
    problem: str | None = None


class Item(NamedTuple):
    """`nodes` are the YAML scalars that hold the examples; a block of `- ` lines is one."""

    kind: str
    name: str
    examples: list[Example]
    nodes: list[yaml.ScalarNode]


def read_items(text: str, file: str) -> list[Item]:
    """Nothing is constructed, so tags do nothing, `yes` stays a word, and an alias is read only once."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_depth(yaml.parse(text, loader), file)
        root = yaml.compose(text, loader)
    except yaml.YAMLError as error:
        raise FileError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from error
    entries = _members(root).get("nlu")
    if entries is None or not isinstance(entries, yaml.SequenceNode):
        raise NotRasaError(f"{file} is not Rasa training data: it needs a list of items under `nlu:`")
    items, seen = [], set[int]()
    for entry in dict.fromkeys(entries.value):
        members = _members(entry)
        kind = next((kind for kind in KINDS if isinstance(members.get(kind), yaml.ScalarNode)), None)
        if kind is None:
            raise FileError(f"{file}:{entry.start_mark.line + 1}: an item needs one of {', '.join(KINDS)}")
        item = Item(kind, members[kind].value, [], [])
        if "examples" in members and id(members["examples"]) not in seen:
            seen.add(id(members["examples"]))
            _add_examples(item, members["examples"])
        items.append(item)
    return items


def _check_depth(events: Iterator[yaml.Event], file: str) -> None:
    """Composing recurses, and would overflow the stack."""
    depth = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            raise FileError(f"{file} is nested more than {_DEEPEST} levels deep")


def _members(node: Any) -> dict[str, Any]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _add_examples(item: Item, node: Any) -> None:
    if isinstance(node, yaml.ScalarNode):
        item.nodes.append(node)
        for number, line in enumerate(node.value.split("\n"), node.start_mark.line + 1 + (node.style == "|")):
            if (line := line.strip()) and not line.startswith("#"):
                problem = None if line.startswith("-") else "an example must start with `- `"
                item.examples.append(Example(number, line[1:].strip(), problem))
        return
    for entry in dict.fromkeys(node.value) if isinstance(node, yaml.SequenceNode) else [node]:
        scalar, line = _members(entry).get("text", entry), entry.start_mark.line + 1
        if isinstance(scalar, yaml.ScalarNode):
            item.nodes.append(scalar)
            item.examples.append(Example(line, scalar.value.strip()))
        else:
            item.examples.append(Example(line, "", "an example must be text, or have a `text`"))


def without_markup(example: str) -> str:
    return ANNOTATION.sub(r"\1", example)


def parse_markup(example: str) -> tuple[str, list[Slot]]:
    """The plain text and its entities. Bad markup is a ValueError."""
    slots, removed = [], 0
    for match in ANNOTATION.finditer(example):
        start, label = match.start() - removed, match[2]
        removed += len(match[0]) - len(match[1])
        if label.startswith("("):
            entity, _, value = label[1:-1].partition(":")
            entities: Any = {"entity": entity.strip(), "value": value or None}
        else:
            try:
                entities = json.loads(label)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"the annotation of [{match[1]}] is not valid JSON") from error
        for one in entities if isinstance(entities, list) else [entities]:
            if not isinstance(one, dict) or not isinstance(one.get("entity"), str) or not one["entity"]:
                raise ValueError(f"the annotation of [{match[1]}] names no entity")
            role = None if one.get("role") is None else str(one["role"])
            slots.append(Slot(one["entity"], start, start + len(match[1]), one.get("value"), role))
    return without_markup(example), slots

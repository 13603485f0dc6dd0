"""Rasa's nlu.yml."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from tachy_toolkit.files.limits import MAX_DEPTH, MAX_YAML_NODES
from tachy_toolkit.files.rasa.items import KINDS, Example, Item
from tachy_toolkit.files.recognising import has_nlu_key
from tachy_toolkit.files.records import FileError, NotRasaError

_LINE = re.compile(r"[^\r\n]+")
_ANCHORS_AND_TAGS = re.compile(r"(?:[&!]\S*\s+)*")
_BULLET = re.compile(r"[ \t]*(?:-[ \t]*)?")
_BLOCK_STYLES = ("|", ">")
_QUOTES = ("'", '"')


def read_yaml(text: str, file: str) -> list[Item]:
    """Nothing is constructed, so tags do nothing, `yes` stays a word, and an alias is read only once."""
    entries = _members(_root(text, file)).get("nlu")
    if not isinstance(entries, yaml.SequenceNode):
        raise NotRasaError(f"{file} is not Rasa training data: it needs a list of items under `nlu:`")
    items = []
    first_users: dict[yaml.Node, Item] = {}
    for entry in dict.fromkeys(entries.value):
        members = _members(entry)
        kinds = [kind for kind in KINDS if isinstance(members.get(kind), yaml.ScalarNode)]
        if not kinds:
            raise FileError(f"{file}:{_line_of(entry)}: an item needs one of {', '.join(KINDS)}")
        item = Item(kinds[0], members[kinds[0]].value)
        examples = members.get("examples")
        if examples in first_users:
            item.ranges = first_users[examples].ranges
        elif examples is not None:
            first_users[examples] = item
            _add_examples(item, examples, text)
        items.append(item)
    return items


def _root(text: str, file: str) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_size(yaml.parse(text, loader), file)
        return yaml.compose(text, loader)
    except yaml.YAMLError as error:
        # A project's other YAML may be a template, or hold several documents.
        kind = FileError if has_nlu_key(text) else NotRasaError
        raise kind(f"{file} is not valid YAML: {' '.join(str(error).split())}") from error


def _check_size(events: Iterator[yaml.Event], file: str) -> None:
    """Composing recurses, and holds every node."""
    depth = 0
    for count, event in enumerate(events):
        if count > MAX_YAML_NODES:
            raise FileError(f"{file} is over the limit of {MAX_YAML_NODES:,} YAML values; split it")
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH:
            raise FileError(f"{file} is nested more than {MAX_DEPTH} levels deep")


def _members(node: Any) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        return {}
    return {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}


def _line_of(node: Any) -> int:
    return int(node.start_mark.line) + 1


def _add_examples(item: Item, node: Any, text: str) -> None:
    """Examples are a block of `- ` lines, or a list in which each may have metadata beside its `text`."""
    if isinstance(node, yaml.ScalarNode):
        item.examples += _examples_in_block(node)
        item.ranges += _line_ranges(node, text)
        return
    entries = dict.fromkeys(node.value) if isinstance(node, yaml.SequenceNode) else [node]
    for entry in entries:
        scalar = _members(entry).get("text", entry)
        if isinstance(scalar, yaml.ScalarNode):
            item.examples.append(Example(_line_of(entry), scalar.value.strip()))
            item.ranges += _line_ranges(scalar, text)
        else:
            item.examples.append(Example(_line_of(entry), "", "an example must be text, or have a `text`"))


def _examples_in_block(node: yaml.ScalarNode) -> Iterator[Example]:
    first_line = _line_of(node)
    if node.style == "|":
        first_line += 1
    for number, typed in enumerate(node.value.split("\n"), first_line):
        line = typed.strip()
        if line.startswith("-"):
            yield Example(number, line[1:].strip())
        elif line and not line.startswith("#"):
            yield Example(number, line, "an example must start with `- `")


def _line_ranges(node: Any, text: str) -> Iterator[tuple[int, int]]:
    """Where the file has each line of a scalar, without its anchor, tag, quotes, bullets and comments."""
    start = _after(_ANCHORS_AND_TAGS, text, node.start_mark.index, node.end_mark.index)
    end = node.end_mark.index
    if node.style in _QUOTES:
        start += 1
        end -= 1
    elif node.style in _BLOCK_STYLES:
        start = _after(_LINE, text, start, end)
    for line in _LINE.finditer(text, start, end):
        if not line[0].lstrip().startswith("#"):
            example_start = _after(_BULLET, text, *line.span())
            example_end = line.start() + len(line[0].rstrip())
            yield example_start, example_end


def _after(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return match.end() if match else start

"""Find where values stand in a JSON text that is known to be valid, in linear time."""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

KeyPath = tuple[str, ...]  # it steps through objects by key, and through every item of a list
BROKEN = (ValueError, RecursionError)
_SEPARATORS = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder(parse_int=float)  # a float takes a number of any length
decode = _DECODER.decode


class Value(NamedTuple):
    start: int
    end: int
    content: Any


class Member(NamedTuple):
    """The value at the end of a path, and the other members of the object that holds it."""

    holder_start: int
    value: Value
    siblings: dict[str, Value]


def members_at(text: str, path: KeyPath, start: int = 0) -> Iterator[Member]:
    start = _skip_separators(text, start)
    if path:
        yield from _walk(text, start, path)
    else:
        yield Member(start, _value_at(text, start), {})


def items_of(text: str, array: Value) -> Iterator[Value]:
    position = _skip_separators(text, array.start + 1)
    while text[position] != "]":
        item = _value_at(text, position)
        yield item
        position = _skip_separators(text, item.end)


def paths_in(content: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """The path to each value that has no object in it."""
    if isinstance(content, dict):
        for key, member in content.items():
            yield from paths_in(member, (*path, key))
    elif isinstance(content, list) and any(isinstance(item, dict | list) for item in content):
        for item in content:
            yield from paths_in(item, path)
    else:
        yield path


def _walk(text: str, start: int, path: KeyPath) -> Generator[Member, None, int]:
    """Returns the end of the value at `start`."""
    if text[start] == "[":
        position = _skip_separators(text, start + 1)
        while text[position] != "]":
            end = yield from _walk(text, position, path)
            position = _skip_separators(text, end)
        return position + 1
    if text[start] != "{":
        return _value_at(text, start).end
    members = {}
    position = _skip_separators(text, start + 1)
    while text[position] != "}":
        key, end = _DECODER.raw_decode(text, position)
        position = _skip_separators(text, end)
        if key == path[0] and len(path) > 1:
            end = yield from _walk(text, position, path[1:])
        else:
            members[key] = _value_at(text, position)
            end = members[key].end
        position = _skip_separators(text, end)
    if len(path) == 1 and path[0] in members:
        yield Member(start, members.pop(path[0]), members)
    return position + 1


def _value_at(text: str, start: int) -> Value:
    content, end = _DECODER.raw_decode(text, start)
    return Value(start, end, content)


def _skip_separators(text: str, position: int) -> int:
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position

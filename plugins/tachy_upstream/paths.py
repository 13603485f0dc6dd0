"""The small language of mappings: dotted paths into JSON, conditions on it, and templates."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def values_at(value: Any, path: str) -> list[Any]:
    """All that a dotted path leads to. A number picks from a list, and `*` takes each of its items."""
    if not path:
        return [value]
    key, _, rest = path.partition(".")
    if isinstance(value, dict) and key in value:
        return values_at(value[key], rest)
    if isinstance(value, list) and key == "*":
        return [found for item in value for found in values_at(item, rest)]
    if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
        return values_at(value[int(key)], rest)
    return []


def value_at(value: Any, path: str) -> Any:
    """The first thing that a path leads to, or None."""
    return next(iter(values_at(value, path)), None)


def holds(condition: Mapping[str, Any], value: Any) -> bool:
    """Whether every path of the condition passes its test."""
    return all(_passes(test, values_at(value, path)) for path, test in condition.items())


def _passes(test: Any, found: list[Any]) -> bool:
    """`true` wants something there, `false` wants nothing, and a string may hold `*`."""
    if isinstance(test, bool):
        return any(found) == test
    if isinstance(test, str):
        return any(isinstance(item, str) and fnmatchcase(item, test) for item in found)
    if isinstance(test, dict):  # TOML reads a dotted key without quotes as nested tables
        return any(holds(test, item) for item in found or [None])
    return test in found


def filled(template: Any, values: Mapping[str, str]) -> Any:
    """A template with each `{name}` filled in. An entry with `{token}` is left out when there is none."""
    if isinstance(template, str):
        # In one pass, so that a message which says {token} is not given the token.
        return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    if isinstance(template, dict):
        return {key: filled(item, values) for key, item in template.items() if not _lacks_token(item, values)}
    return template


def _lacks_token(item: Any, values: Mapping[str, str]) -> bool:
    return not values.get("token") and "{token}" in str(item)

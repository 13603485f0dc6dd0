"""Read a user's vocabulary: a word list, a file of sentences, or a Rasa `nlu.yml`."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tachy import ConfigError

_ANNOTATION = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\])")


class Entries(NamedTuple):
    lines: list[str]
    patterns: list[re.Pattern[str]]


def read_entries(path: Path) -> Entries:
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"cannot read the vocabulary {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"the vocabulary {path} is not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise ConfigError(f"the vocabulary {path} holds NUL bytes, as UTF-16 does; save it as UTF-8")
    if path.suffix.lower() not in (".yml", ".yaml"):
        return Entries(text.splitlines(), [])
    entries = Entries([], [])
    for item in _rasa_items(text, path):
        for example in _examples(item.get("examples"), path):
            if "regex" in item:
                entries.patterns.append(_pattern(example, path))
            else:
                entries.lines.append(_ANNOTATION.sub(r"\1", example))
        if isinstance(item.get("synonym"), str):
            entries.lines.append(item["synonym"])
    return entries


def _rasa_items(text: str, path: Path) -> list[dict[str, Any]]:
    import yaml

    try:
        content = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ConfigError(f"the vocabulary {path} is not valid YAML: {error}") from error
    items = content.get("nlu") if isinstance(content, dict) else None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ConfigError(f"the vocabulary {path} is not Rasa training data: it needs a list of items under `nlu:`")
    return list({id(item): item for item in items}.values())  # an alias repeats an item at no cost to the file


def _examples(examples: Any, path: Path) -> Iterator[str]:
    if isinstance(examples, str):
        yield from (line.strip()[1:].strip() for line in examples.splitlines() if line.lstrip().startswith("-"))
        return
    for example in examples if isinstance(examples, list) else ():
        text = example.get("text") if isinstance(example, dict) else example
        if not isinstance(text, str | int | float):
            raise ConfigError(f"the vocabulary {path} has an example that is not text")
        yield str(text).strip()


def _pattern(source: str, path: Path) -> re.Pattern[str]:
    try:
        return re.compile(source)
    except re.error as error:
        raise ConfigError(f"the vocabulary {path} has a bad regex, {source!r}: {error}") from error

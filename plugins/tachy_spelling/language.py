"""Access to the language data in `data/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from tachy_models.words import unaccent

DATA = Path(__file__).parent / "data"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def word_set(section: str, name: str) -> frozenset[str]:
    """A list from language.toml: words separated by spaces, or an array of phrases."""
    entries = table("language")[section][name]
    return frozenset(entries.split() if isinstance(entries, str) else entries)


def bare_set(section: str, name: str) -> frozenset[str]:
    """The same list without its diacritics."""
    return frozenset(map(unaccent, word_set(section, name)))


def bare(token: str) -> str:
    """In lower case and without diacritics."""
    return unaccent(token.lower())

"""Access to the language data in `data/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def read_data(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(read_data(f"{name}.toml"))


def word_set(section: str, name: str) -> frozenset[str]:
    """A space-separated list from language.toml."""
    return frozenset(table("language")[section][name].split())

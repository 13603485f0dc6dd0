"""The lists of `data/language.toml`."""

import re
import tomllib
from importlib.resources import files

from tachy_models.words import plain_words, unaccent

_LISTS = tomllib.loads(files(__package__).joinpath("data/language.toml").read_text(encoding="utf-8"))
JOINS: list[str] = [join.replace("_", " ") for join in _LISTS["joins"]]
OPENINGS: list[str] = _LISTS["openings"]
CLOSINGS: list[str] = _LISTS["closings"]
CONNECTIVES = frozenset(tuple(plain_words(join)) for join in JOINS) - {()}


def is_small_talk(intent: str) -> bool:
    words = " ".join(re.findall(r"[a-z]+", unaccent(intent).lower()))
    return any(f" {name} " in f" {words} " for name in _LISTS["small_talk"])

"""The word lists of `data/language.toml`, and how to find them in a run of tokens."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

LANGUAGE: dict[str, Any] = tomllib.loads(files(__package__).joinpath("data/language.toml").read_text(encoding="utf-8"))
_SEPARATOR = re.compile(r",\s+")


def entries(listed: str) -> frozenset[str]:
    return frozenset(_SEPARATOR.split(listed.strip()))


def any_of(*lists: str) -> str:
    """A regular expression for any whole entry of these lists, in a text from `spaced`."""
    phrases = sorted({phrase for listed in lists for phrase in entries(listed)}, key=lambda one: (-len(one), one))
    return rf"(?<!\S)(?:{'|'.join(map(re.escape, phrases))})(?!\S)"


def plain(text: str) -> str:
    """The form in which the lists hold a word."""
    return unicodedata.normalize("NFC", text).lower()


def spaced(tokens: Iterable[str]) -> str:
    """Tokens in the lists' form, with a space between each two, punctuation included."""
    return plain(" ".join(tokens))

"""How the taggers see text: as tokens, each a row of integer features.

The recipes and the plugins both use this module, so changing it means training again.
"""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

_LETTERS = r"(?:[^\W\u3400-\u9fff]++|[\u0300-\u036f]++)++"  # an ideograph is a token of its own
_JOINER = r"[@'’]|(?<=\d)[.,:/-](?=\d)|\.(?=com\b|net\b|vn\b)"
TOKEN = re.compile(rf"(?:https?://|www\.)\S*[\w/]|{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*|\n|\S")

_TONE_MARK = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ANY_MARK = re.compile("[\u0300-\u036f]")
_DIGITS = re.compile(r"\d+")

UNKNOWN = 0
SPELLING_BUCKETS = 8192
SHAPES = 9


def fold(word: str) -> str:
    """Lower-case a word and move its tone mark to the end, so that `Hoà` and `hòa` are equal."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.lower())
    return unicodedata.normalize("NFC", _TONE_MARK.sub("", letters)) + "".join(_TONE_MARK.findall(letters))


def unaccent(text: str) -> str:
    """Remove every diacritic."""
    if text.isascii():
        return text
    return _ANY_MARK.sub("", unicodedata.normalize("NFD", text)).replace("đ", "d").replace("Đ", "D")


def word_key(word: str) -> str:
    """The form under which a tagger's word list holds a token. All numbers are alike."""
    return _DIGITS.sub("0", fold(word))


def is_word(token: str) -> bool:
    """Tell words and numbers from punctuation and emoji."""
    return token[0].isalnum()


def shape_of(token: str) -> int:
    if not is_word(token):
        return 0
    if token.isdigit():
        return 1 if len(token) < 4 else 2
    if token[0].isdigit():
        return 3
    if not token.isalpha():
        return 4
    if token.istitle():
        return 5
    if token.isupper():
        return 6
    return 7 if token.islower() else 8


class WordFeatures:
    """Maps a token to its word id, the hash of its unaccented spelling, and its shape."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._ids = {word: index for index, word in enumerate(words)}
        self.of = lru_cache(maxsize=50_000)(self._compute)

    def _compute(self, token: str) -> tuple[int, int, int]:
        key = word_key(token)
        spelling = zlib.crc32(unaccent(key).encode(errors="replace")) % SPELLING_BUCKETS
        return self._ids.get(key, UNKNOWN), spelling, shape_of(token)

"""How the taggers see text: as tokens, each a row of integer features.

The recipes and the plugins both use this module, so changing it means training again.
"""

import re
import struct
import unicodedata
import zlib
from collections.abc import Sequence

from tachy_models.memo import TokenMemo

_LETTERS = r"(?:[^\W\u3400-\u9fff]++|[\u0300-\u036f]++)++"  # an ideograph is a token of its own
_JOINER = r"[@'’]|(?<=\d)[.,:/-](?=\d)|\.(?=com\b|net\b|vn\b)"
_PLAIN_WORD = r"[A-Za-zÀ-ÖØ-öø-ưẠ-ỹ]++(?= |\Z)"  # only a short cut: most tokens are like this
_URL = r"(?:https?://|www\.)\S*[\w/]"
WORD_PATTERN = rf"{_PLAIN_WORD}|{_URL}|{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*|[\u3400-\u9fff]"
TOKEN = re.compile(rf"{WORD_PATTERN}|\n|\S")

_TONE_MARK = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ANY_MARK = re.compile("[\u0300-\u036f]")
_DIGITS = re.compile(r"\d+")

UNKNOWN = 0
SPELLING_BUCKETS = 8192
# A token's shape. Trained models know these numbers.
_SYMBOL, _SHORT_NUMBER, _LONG_NUMBER, _NUMBER_WITH_UNIT, _CODE, _TITLE, _UPPER, _LOWER, _MIXED_CASE = range(9)
SHAPES = 9
_LONG_NUMBER_DIGITS = 4


def fold(word: str) -> str:
    """Lower-case a word and move its tone mark to the end, so that `Hoà` and `hòa` are equal."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.lower())
    toneless = unicodedata.normalize("NFC", _TONE_MARK.sub("", letters))
    return toneless + "".join(_TONE_MARK.findall(letters))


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


def plain_words(text: str) -> list[str]:
    """The words of a text, for comparing it with another: case, punctuation and tone placement do not count."""
    return [fold(token) for token in TOKEN.findall(text) if is_word(token)]


def is_payload(text: str) -> bool:
    """What a button sends, such as `/greet`. It is no language, and is left alone."""
    return text.lstrip().startswith("/")


def shape_of(token: str) -> int:
    if not is_word(token):
        return _SYMBOL
    if token.isdigit():
        return _SHORT_NUMBER if len(token) < _LONG_NUMBER_DIGITS else _LONG_NUMBER
    if token[0].isdigit():
        return _NUMBER_WITH_UNIT
    if not token.isalpha():
        return _CODE
    if token.istitle():
        return _TITLE
    if token.isupper():
        return _UPPER
    return _LOWER if token.islower() else _MIXED_CASE


class WordFeatures:
    """Maps a token to four int64s: its word id, the hash of its unaccented spelling, its shape, and 0.

    The last is set to 1 for a token of an earlier turn. They are packed, since bytes join faster than tuples convert.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._ids = {word: index for index, word in enumerate(words)}
        self.of = TokenMemo(self._compute).__getitem__

    def _compute(self, token: str) -> bytes:
        key = word_key(token)
        spelling = zlib.crc32(unaccent(key).encode(errors="replace")) % SPELLING_BUCKETS
        shape = shape_of(unicodedata.normalize("NFC", token))
        return struct.pack("4q", self._ids.get(key, UNKNOWN), spelling, shape, 0)

"""Tell what the numbers in a request count, so that no copy gives it two of a kind."""

import re
from collections.abc import Sequence

from tachy_split.language import LANGUAGE, entries, plain

_NUMBER_WORDS = entries(LANGUAGE["quantities"]["number_words"])
_LABELS = entries(LANGUAGE["quantities"]["labels"])
_KIND_OF_UNIT: dict[str, str] = {
    unit: kind for kind, units in LANGUAGE["quantities"]["units"].items() for unit in entries(units)
}
_DIGIT = re.compile(r"\d")
_WITH_UNIT = re.compile(r"[\d.,]+([^\W\d]+)\d*k?")  # 500k, 2tr5, 6h30
_DATE = re.compile(r"\d{1,2}[/-]\d{1,2}(?:[/-]\d+)?")
_CLOCK = re.compile(r"\d{1,2}:\d\d")
_ACCOUNT = re.compile(r"0\d{2,}|\d{8,}|0[\d.-]{8,}")  # or a phone number
_PLAIN_NUMBER = re.compile(r"[\d.,]+")


def quantity_kinds(tokens: Sequence[str]) -> set[str]:
    """The kinds of amount, quantity and code among these tokens."""
    words = ["", *map(plain, tokens), ""]
    kinds: set[str] = set()
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if word in _NUMBER_WORDS and after in _KIND_OF_UNIT:
            kinds.add(_KIND_OF_UNIT[after])
        elif _DIGIT.search(word):
            kinds |= _kinds_of_number(before, word, after)
    return kinds


def _kinds_of_number(before: str, number: str, after: str) -> set[str]:
    if _DATE.fullmatch(number):
        return {"date"}
    if _CLOCK.fullmatch(number):
        return {"clock"}
    if _ACCOUNT.fullmatch(number):
        return {"account"}
    with_unit = _WITH_UNIT.fullmatch(number)
    if with_unit:
        return {_KIND_OF_UNIT.get(with_unit[1], with_unit[1])}
    if not _PLAIN_NUMBER.fullmatch(number):
        return {"code"}
    if before in _LABELS:
        return {before}
    if after in _KIND_OF_UNIT:
        return {_KIND_OF_UNIT[after]}
    if before.isdigit():
        return set()  # the rest of a number that is typed in groups
    return {"number", "money"} if number.endswith("0") else {"number"}

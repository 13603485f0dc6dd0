"""The forms under which a trained model knows a word. Stored models depend on them."""

from functools import lru_cache
from typing import NamedTuple

from tachy_models.words import unaccent, word_key

LONGEST_WORD = 40  # characters; the rest is not looked at
GRAM_SIZES = (2, 3, 4)


class Forms(NamedTuple):
    key: str  # in lower case, with every number alike
    bare: str  # the key without diacritics
    letter_grams: list[str]


@lru_cache(2000)
def forms_of(word: str) -> Forms:
    key = word_key(word[:LONGEST_WORD])
    padded = f" {key} "
    letter_grams = [padded[at : at + size] for size in GRAM_SIZES for at in range(len(padded) - size + 1)]
    return Forms(key, unaccent(key), letter_grams)

"""Repair encodings: decomposed marks, look-alike letters, and invisible characters inside words."""

import re
import unicodedata
from collections.abc import Iterator

from tachy import Edit
from tachy_spelling.language import table
from tachy_spelling.syllables import Syllable

_INVISIBLE = "\u200b\u00ad\u2060\ufeff"
_LOOK_ALIKES = table("language")["look_alikes"]
_REPAIR = str.maketrans(_LOOK_ALIKES | dict.fromkeys(_INVISIBLE))
_SUSPECT = re.compile(f"[\u0300-\u036f{_INVISIBLE}{''.join(_LOOK_ALIKES)}]")
_WORD = re.compile(rf"[^\W\d_](?:[{_INVISIBLE}]?(?:[^\W\d_]|[\u0300-\u036f]))*+")
_LONGEST_WORD = 100  # past this it is noise, and sorting its marks would take quadratic time


def encoding_edits(text: str) -> Iterator[Edit]:
    for match in _WORD.finditer(text) if _SUSPECT.search(text) else ():
        typed = match[0]
        if len(typed) <= _LONGEST_WORD and _SUSPECT.search(typed):
            word = unicodedata.normalize("NFC", typed)
            repaired = unicodedata.normalize("NFC", word.translate(_REPAIR))
            # A word with no Latin letter at all belongs to the other alphabet.
            has_latin = any(unicodedata.name(letter, "").startswith("LATIN") for letter in word)
            yield Edit(*match.span(), repaired if has_latin and Syllable.parse(repaired).is_valid else word, "unicode")

"""The structure of a Vietnamese syllable: its letters, its tone, and where the tone is written."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from tachy_models.words import fold, unaccent
from tachy_spelling.language import table, word_set

TONES = "\u0300\u0301\u0303\u0309\u0323"
ACUTE = "\u0301"
DOT = "\u0323"
VOWELS = "aăâeêioôơuưy"
_NUCLEUS = re.compile(f"(?:qu(?=[{VOWELS}])|gi(?=[{VOWELS}])|[^{VOWELS}]*)([{VOWELS}]+)")
_RULES = table("language")["syllables"]
_STOP_ENDING = re.compile(_RULES["stop_ending"])
_I_OR_Y_ONSETS = word_set("syllables", "i_or_y_onsets")
ONSETS = word_set("syllables", "onsets")


class Syllable(NamedTuple):
    """Lower-case letters with their vowel marks, and the combining tone mark ("" for none)."""

    letters: str
    tone: str

    @staticmethod
    def parse(word: str) -> "Syllable":
        folded = fold(word)
        letters = folded.rstrip(TONES)
        return Syllable(letters, folded[len(letters) :])

    @property
    def is_valid(self) -> bool:
        """Whether the spelling rules allow it, be it a word or not."""
        if self.letters not in _valid_letters() or len(self.tone) > 1:
            return False
        return self.tone in (ACUTE, DOT) or not _STOP_ENDING.search(self.letters)

    @property
    def is_bare(self) -> bool:
        return not self.tone and self.letters.isascii()

    @property
    def has_i_or_y(self) -> bool:
        """Whether it may end in either letter, like kĩ and kỹ."""
        return self.letters.endswith(("i", "y")) and self.letters[:-1] in _I_OR_Y_ONSETS

    def ending_in(self, letter: str) -> "Syllable":
        return Syllable(self.letters[:-1] + letter, self.tone) if self.has_i_or_y else self

    def spell(self, *, late_tone: bool = False) -> str:
        """Write it out, as hòa or, with `late_tone`, as hoà."""
        nucleus = _NUCLEUS.match(self.letters)
        if not self.tone or not nucleus:
            return self.letters + self.tone
        vowels = nucleus[1]
        marked = [index for index, vowel in enumerate(vowels) if not vowel.isascii()]
        has_coda = nucleus.end() < len(self.letters)
        if marked:
            carrier = marked[-1]
        elif has_coda or (late_tone and vowels in ("oa", "oe", "uy")):
            carrier = len(vowels) - 1
        else:
            carrier = max(len(vowels) - 2, 0)
        at = nucleus.start(1) + carrier + 1
        return unicodedata.normalize("NFC", self.letters[:at] + self.tone + self.letters[at:])

    def is_misplaced_in(self, word: str) -> bool:
        """Whether this is a real syllable whose tone stands on the wrong letter of the lower-case `word`."""
        return bool(self.tone) and self.is_valid and word != self.spell() and word != self.spell(late_tone=True)


@cache
def _valid_letters() -> frozenset[str]:
    misspelt = re.compile(_RULES["misspelt"])
    rimes = _RULES["rimes"].split()
    spellings = (onset + rime for onset in ["", *ONSETS] for rime in rimes)
    return frozenset(letters for letters in spellings if not misspelt.match(letters))


@cache
def bare_letters() -> frozenset[str]:
    """Every syllable that the rules allow, without its diacritics."""
    return frozenset(unaccent(" ".join(_valid_letters())).split())


def is_syllable(word: str) -> bool:
    """Whether a word is a valid syllable, or one with all its marks left out."""
    return word.lower() in bare_letters() or Syllable.parse(word).is_valid


def match_case(word: str, typed: str) -> str:
    """Give a lower-case word the capitals of the typed one."""
    if not typed[0].isupper():
        return word
    if typed.isupper() and len(typed) > 1:
        return word.upper()
    return word[0].upper() + word[1:]

"""Between syllables and the Telex or VNI keys that type them."""

import re
from collections.abc import Iterator
from typing import Literal

from tachy_spelling.language import table
from tachy_spelling.syllables import VOWELS, Syllable

Method = Literal["telex", "vni"]
METHODS: tuple[Method, ...] = ("telex", "vni")
_KEYS = table("language")["keystrokes"]
_VOWEL = re.compile(f"[{VOWELS}]")
MOST_SWALLOWED_KEYS = 3


def _keys_of_letters(method: Method) -> dict[str, str]:
    """For each marked letter, the plain letter and the key that marks it."""
    keys: dict[str, str] = {}
    for key, changes in _KEYS[f"{method}_marks"].items():
        keys |= {marked: plain + key for plain, marked in changes.items() if len(marked) == 1}
    return keys


LETTER_KEYS = {method: _keys_of_letters(method) for method in METHODS}
TONE_KEYS = {method: {str(tone): str(key) for key, tone in _KEYS[f"{method}_tones"].items()} for method in METHODS}


def decode(typed: Syllable, method: Method) -> Syllable:
    """What the input method would have made of these keys. Marks already in place are kept."""
    tones = _KEYS[f"{method}_tones"]
    letters = ""
    tone = typed.tone
    for key in typed.letters:
        if key in tones and _VOWEL.search(letters):
            tone = tones[key]
        else:
            letters = _after_key(letters, key, method)
    if letters != typed.letters:
        letters = letters.replace("ưo", "ươ")  # the o of ươ may be typed after the key that marks both
    return Syllable(letters, tone)


def _after_key(letters: str, key: str, method: Method) -> str:
    """A key marks an earlier letter if it can, and otherwise is a letter itself."""
    first_markable = len("qu") if letters.startswith("qu") else 0  # the u of qu is a consonant
    for plain, marked in _KEYS[f"{method}_marks"].get(key, {}).items():
        at = letters.find(plain, first_markable)
        if at >= 0:
            return letters[:at] + str(marked) + letters[at + len(plain) :]
    if method == "telex" and key == "w" and letters:
        return letters + "ư"
    return letters + key


def before_telex(typed: Syllable) -> Iterator[str]:
    """The ASCII words that Telex would have turned into this one: `google` for `gôgle`."""
    if sum(not letter.isascii() for letter in typed.letters) + len(typed.tone) > MOST_SWALLOWED_KEYS:
        return
    for letters in _without_marks(typed.letters):
        if not typed.tone:
            yield letters
        elif len(typed.tone) == 1 and (vowel := _VOWEL.search(letters)):
            yield from _with_key(letters, TONE_KEYS["telex"][typed.tone], vowel.end())


def _without_marks(letters: str) -> Iterator[str]:
    """Each marked letter swallowed a key, which was typed anywhere after it. A lone w also gives ư."""
    at = next((at for at, letter in enumerate(letters) if letter in LETTER_KEYS["telex"]), None)
    if at is None:
        yield letters
        return
    plain, key = tuple(LETTER_KEYS["telex"][letters[at]])
    for rest in _without_marks(letters[at + 1 :]):
        yield from _with_key(letters[:at] + plain + rest, key, at + 1)
        if letters[at] == "ư":
            yield letters[:at] + key + rest


def _with_key(letters: str, key: str, earliest: int) -> Iterator[str]:
    for at in range(earliest, len(letters) + 1):
        yield letters[:at] + key + letters[at:]

"""Read Telex and VNI keystrokes that an input method left in a word."""

import re
from typing import Literal

from tachy_spelling.language import table
from tachy_spelling.syllables import VOWELS, Syllable

Method = Literal["telex", "vni"]
METHODS: tuple[Method, ...] = ("telex", "vni")
_KEYS = table("language")["keystrokes"]
_VOWEL = re.compile(f"[{VOWELS}]")


def decode(typed: Syllable, method: Method) -> Syllable:
    """What the input method would have made of these keys. Marks already in place are kept."""
    tones, marks = _KEYS[f"{method}_tones"], _KEYS[f"{method}_marks"]
    letters, tone = "", typed.tone
    for key in typed.letters:
        if key in tones and _VOWEL.search(letters):
            tone = tones[key]
            continue
        for plain, marked in marks.get(key, {}).items():
            # The u of qu is a consonant, and takes no mark.
            at = letters.find(plain, 2 if letters.startswith("qu") else 0)
            if at >= 0:
                letters = letters[:at] + marked + letters[at + len(plain) :]
                break
        else:
            letters += "ư" if method == "telex" and key == "w" and letters else key
    # The o of ươ may be typed after the key that marks both.
    return Syllable(letters if letters == typed.letters else letters.replace("ưo", "ươ"), tone)

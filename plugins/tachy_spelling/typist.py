"""Mistype correct sentences, in the styles and at the rates of real text, for training and for `tachy eval`."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from tachy import Edit
from tachy_models.words import unaccent
from tachy_spelling.keystrokes import Method
from tachy_spelling.language import table
from tachy_spelling.readings import Reader
from tachy_spelling.slips import confusion_rules, diacritics_chance, touching_keys
from tachy_spelling.syllables import TONES, Syllable, match_case

_WORD = re.compile(r"(?<![\w@/.'-])[^\W\d_]+(?![\w@/'-])")
_KEYS = table("language")["keystrokes"]
# Style: its share in formal text and in chat, and each word's chance of a slip.
STYLES = {
    "clean": (0.45, 0.36, 0.001),
    "hurried": (0.4, 0.22, 0.04),
    "teen": (0.0, 0.12, 0.02),
    "partial": (0.02, 0.04, 0.01),
    "bare": (0.11, 0.19, 0.003),
    "bare_teen": (0.0, 0.03, 0.01),
    "telex": (0.015, 0.03, 0.005),
    "vni": (0.005, 0.01, 0.005),
}
NON_WORD_SURVIVAL = 0.3  # people notice and fix most slips that leave no real syllable


def keystrokes(syllable: Syllable, method: Method, rng: random.Random) -> str:
    """The keys that would type a syllable, with the tone key last or straight after the vowels."""
    keys = {
        m: plain + key for key, pairs in _KEYS[f"{method}_marks"].items() for plain, m in pairs.items() if len(m) == 1
    }
    tone = next((key for key, mark in _KEYS[f"{method}_tones"].items() if mark == syllable.tone), "")
    typed = "".join(keys.get(letter, letter) for letter in syllable.letters)
    if rng.random() < 0.3:
        typed = typed.replace(keys["ư"] + "o", "uo")
    coda = re.search("(?:ng|nh|ch|[cmnpt])?$", typed)
    at = coda.start() if coda and rng.random() < 0.4 else len(typed)
    return typed[:at] + tone + typed[at:]


class Typist:
    def __init__(self, reader: Reader, rng: random.Random) -> None:
        self.spellings, self.habit, self.rng = reader.lexicon.spellings, reader.habit, rng
        self.short_forms: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for short, meanings in reader.finder.short_forms.items():
            for meaning, chance in meanings:
                self.short_forms[meaning.lower()].append((short, chance))
        self.marked: dict[str, list[str]] = defaultdict(list)
        for letter in "aăâeêoôơuưdđ":
            self.marked[unaccent(letter)].append(letter)
        self.slips: dict[Callable[[Syllable], str], float] = {
            self._wrong_marks: 0.55,
            self._wrong_key: 0.28,
            self._confused: 0.11,
            self._misplaced: 0.015,
            self._spaced: 0.02,
            self._half_telex: 0.025,
        }

    def mistype(self, text: str, *, chat: bool, styles: Sequence[str] = tuple(STYLES)) -> Iterator[Edit]:
        rng = self.rng
        (style,) = rng.choices(styles, [STYLES[name][chat] for name in styles])
        words, done = list(_WORD.finditer(text)), 0
        for match, following in zip(words, [*words[1:], None], strict=False):
            start, end = match.span()
            syllable, typed = Syllable.parse(match[0]), match[0].lower()
            if start < done or not syllable.is_valid:
                continue
            pair = text[start : following.end()] if following and following.start() == end + 1 else ""
            teen = 0.6 if "teen" in style else 0.01 if chat and style != "clean" else 0
            if rng.random() < teen and (short := self._shortened(pair.lower())):
                typed, end = short, start + len(pair)
            elif rng.random() < teen:
                typed = self._shortened(typed) or self._teen_spelling(syllable)
            elif rng.random() < STYLES[style][2] * (1 if match[0].islower() or not start else 0.15):
                joins = pair.count(" ") == 1 and rng.random() < 0.025
                typed, end = (
                    (pair.lower().replace(" ", ""), start + len(pair)) if joins else (self._slip(syllable), end)
                )
            elif style in ("telex", "vni") and rng.random() < 0.6:
                typed = keystrokes(syllable, "telex" if style == "telex" else "vni", rng)
            if "bare" in style or (style == "partial" and rng.random() < 0.45):
                typed = unaccent(typed)
            done = end
            yield Edit(start, end, match_case(typed, match[0]))

    def _shortened(self, meaning: str) -> str | None:
        forms = self.short_forms.get(meaning)
        if not forms or self.rng.random() > sum(chance for _, chance in forms):
            return None
        return self.rng.choices([short for short, _ in forms], [chance for _, chance in forms])[0]

    def _teen_spelling(self, syllable: Syllable) -> str:
        word, choice = syllable.spell(), self.rng.random()
        if choice < 0.02:
            return word + unaccent(word[-1]) * self.rng.randint(1, 4)
        return self._by_rule(syllable, "teencode") if choice < 0.06 else word

    def _slip(self, syllable: Syllable) -> str:
        (slip,) = self.rng.choices(list(self.slips), list(self.slips.values()))
        for _ in range(10):
            typed = slip(syllable)
            if (
                typed
                and typed != syllable.spell()
                and (typed in self.spellings or self.rng.random() < NON_WORD_SURVIVAL)
            ):
                return typed
        return syllable.spell()

    def _wrong_marks(self, meant: Syllable) -> str:
        letters = {meant.letters, unaccent(meant.letters), meant.letters.replace("ươ", "uô")}
        for at, letter in enumerate(meant.letters):
            letters |= {meant.letters[:at] + new + meant.letters[at + 1 :] for new in self.marked[unaccent(letter)]}
        options = [typed for new in sorted(letters) for tone in ["", *TONES] if (typed := Syllable(new, tone)) != meant]
        return self.rng.choices(options, [diacritics_chance(meant, typed) for typed in options])[0].spell()

    def _wrong_key(self, meant: Syllable) -> str:
        options = [self._any_wrong_key(meant) for _ in range(4)]
        return self.rng.choices(options, list(map(self.habit, options)))[0]

    def _any_wrong_key(self, meant: Syllable) -> str:
        word, rng = meant.letters, self.rng
        at = rng.choice([*range(len(word)), len(word) - 1])
        near = rng.choice([pair[1] for pair in sorted(touching_keys()) if pair[0] == unaccent(word[at])])
        near = near if rng.random() < 0.75 else rng.choice("acghimnotu")
        options = {
            word[:at] + word[at + 1 :]: 4.0,
            word[:at] + near + word[at + 1 :]: 2.0,
            word[:at] + near + word[at:]: 1.5,
            word[: at + 1] + near + word[at + 1 :]: 1.5,
            word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]: 1.2,
        }
        letters = rng.choices(list(options), list(options.values()))[0]
        return Syllable(letters, meant.tone if re.search("[aeiouy]", unaccent(letters)) else "").spell()

    def _confused(self, meant: Syllable) -> str:
        return self._by_rule(meant, "spelling")

    def _by_rule(self, meant: Syllable, group: str) -> str:
        edged = f"^{meant.letters}$"
        rules = [rule for rule in confusion_rules(group) if rule[0] in edged]
        if not rules:
            return meant.spell()
        right, wrong, _ = self.rng.choices(rules, [rule[2] for rule in rules])[0]
        return Syllable(edged.replace(right, wrong, 1).strip("^$"), meant.tone).spell()

    def _misplaced(self, meant: Syllable) -> str:
        at = self.rng.choice([match.end() for match in re.finditer("[aeiouy]", unaccent(meant.letters))])
        return unicodedata.normalize("NFC", meant.letters[:at] + meant.tone + meant.letters[at:])

    def _spaced(self, meant: Syllable) -> str:
        word = meant.spell()
        at = self.rng.randrange(len(word))
        return f"{word[:at]} {word[at:]}".strip()

    def _half_telex(self, meant: Syllable) -> str:
        if self.rng.random() < 0.5:
            return keystrokes(meant, "telex", self.rng)
        return meant.letters + keystrokes(Syllable("", meant.tone), "telex", self.rng)

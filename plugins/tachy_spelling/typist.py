"""Mistype correct sentences, in the styles and at the rates of real text, for training and for `tachy eval`."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tachy import Edit
from tachy_models.words import unaccent
from tachy_spelling.keystrokes import LETTER_KEYS, TONE_KEYS, Method, decode
from tachy_spelling.readings import Reader
from tachy_spelling.scanning import NEVER_DOUBLED
from tachy_spelling.slips import RuleGroup, confusions, diacritics_chance, touching_keys
from tachy_spelling.syllables import TONES, Syllable, match_case


class Style(NamedTuple):
    formal_share: float
    chat_share: float
    # Each word's chance of a slip, of a short form if it has one, of losing its marks, and of losing its tone.
    slips: float
    short_forms: float = 0.0
    stripped: float = 0.0
    toneless: float = 0.0
    keys_left_in: Method | None = None


STYLES = {
    "clean": Style(0.45, 0.36, slips=0.002, short_forms=0.003),
    "hurried": Style(0.4, 0.22, slips=0.04, short_forms=0.02),
    "teen": Style(0.0, 0.12, slips=0.02, short_forms=0.6),
    "partial": Style(0.02, 0.04, slips=0.01, short_forms=0.05, stripped=0.45),
    "toneless": Style(0.004, 0.02, slips=0.005, short_forms=0.1, stripped=0.2, toneless=0.8),
    "bare": Style(0.11, 0.19, slips=0.003, short_forms=0.015, stripped=0.997),
    "bare_teen": Style(0.0, 0.05, slips=0.01, short_forms=0.6, stripped=0.99),
    "telex": Style(0.015, 0.03, slips=0.005, short_forms=0.01, keys_left_in="telex"),
    "vni": Style(0.005, 0.01, slips=0.005, short_forms=0.01, keys_left_in="vni"),
}
# Chances, each among the cases where it can happen.
KEYS_LEFT_IN = 0.6
SLIP_IN_A_NAME = 0.15  # relative to any other word
SPACE_DROPPED = 0.025
NON_WORD_SURVIVAL = 0.3  # people notice and fix most slips that leave no real syllable
STRETCHED = 0.02
BENT = 0.06  # spelled by a rule of teencode
CLIPPED = 0.01
MANGLED = 0.02  # an English word, by Telex
ONE_KEY_FOR_UO = 0.3
TONE_BEFORE_CODA = 0.4
TOUCHING_KEY = 0.75
TRIES = 10
_WORD = re.compile(r"(?<![\w@/.'-])[^\W\d_]+(?![\w@/'-])")
_CODA = re.compile("(?:ng|nh|ch|[cmnpt])$")
_VOWEL = re.compile("[aeiouy]")
_COMMON_KEYS = "acghimnotu"


def keystrokes(syllable: Syllable, method: Method, rng: random.Random) -> str:
    """The keys that would type a syllable, with the tone key last or straight after the vowels."""
    keys = LETTER_KEYS[method]
    typed = "".join(keys.get(letter, letter) for letter in syllable.letters)
    if rng.random() < ONE_KEY_FOR_UO:
        typed = typed.replace(keys["ư"] + "o", "uo")
    coda = _CODA.search(typed)
    at = coda.start() if coda and rng.random() < TONE_BEFORE_CODA else len(typed)
    return typed[:at] + TONE_KEYS[method].get(syllable.tone, "") + typed[at:]


class Typist:
    def __init__(self, reader: Reader, rng: random.Random) -> None:
        self._reader = reader
        self._rng = rng
        self._forms_of: dict[str, dict[str, float]] = defaultdict(dict)
        for form, meanings in reader.finder.short_forms.items():
            for meaning in meanings:
                self._forms_of[meaning.text.lower()][form] = meaning.chance
        self._same_key: dict[str, list[str]] = defaultdict(list)
        for letter in "aăâeêoôơuưdđ":
            self._same_key[unaccent(letter)].append(letter)
        self._touching: dict[str, list[str]] = defaultdict(list)
        for key, other in map(tuple, sorted(touching_keys())):
            self._touching[key].append(other)
        self._slip_shares: dict[Callable[[Syllable], str], float] = {
            self._wrong_marks: 0.52,
            self._wrong_key: 0.28,
            self._confused: 0.12,
            self._half_telex: 0.025,
            self._spaced: 0.02,
            self._repeated: 0.02,
            self._misplaced: 0.015,
        }

    def mistype(self, text: str, *, chat: bool, styles: Sequence[str] = tuple(STYLES)) -> Iterator[Edit]:
        options = [STYLES[name] for name in styles]
        (style,) = self._rng.choices(options, [one.chat_share if chat else one.formal_share for one in options])
        if not chat:
            style = style._replace(short_forms=0)
        words = list(_WORD.finditer(text))
        done = 0
        for word, following in zip(words, [*words[1:], None], strict=False):
            start, end = word.span()
            if start < done:
                continue
            is_followed = following and text[end : following.start()] == " "
            pair = text[start : following.end()].lower() if following and is_followed else ""
            typed = self._as_one(pair, style) if pair else None
            if typed:
                end = start + len(pair)
            else:
                typed = self._typed(word[0], style, may_be_name=start > 0 and not word[0].islower())
            if self._rng.random() < style.stripped:
                typed = unaccent(typed)
            elif style.toneless and self._rng.random() < style.toneless:
                typed = Syllable.parse(typed).letters
            done = end
            if typed != word[0].lower():
                yield Edit(start, end, match_case(typed, word[0]))

    def _as_one(self, pair: str, style: Style) -> str | None:
        """Two words typed as one, if they are."""
        rng = self._rng
        if rng.random() < style.short_forms:
            first, second = pair.split()
            is_clipped = rng.random() < CLIPPED and not _VOWEL.match(unaccent(first))
            clipped = first[0] + second if is_clipped else None
            is_readable = clipped and pair in self._reader.search(clipped)[1]
            return self._shortened(pair) or (clipped if is_readable else None)
        return pair.replace(" ", "") if rng.random() < style.slips * SPACE_DROPPED else None

    def _typed(self, word: str, style: Style, *, may_be_name: bool) -> str:
        rng = self._rng
        syllable = Syllable.parse(word)
        if not syllable.is_valid:
            is_mangled = word.isascii() and not style.stripped and rng.random() < MANGLED
            return decode(syllable, "telex").spell() if is_mangled else word.lower()
        if rng.random() < style.short_forms:
            return self._shortened(word.lower()) or self._teen_spelling(syllable)
        if rng.random() < (style.slips * SLIP_IN_A_NAME if may_be_name else style.slips):
            return self._slip(syllable)
        if style.keys_left_in and rng.random() < KEYS_LEFT_IN:
            return keystrokes(syllable, style.keys_left_in, rng)
        return word.lower()

    def _shortened(self, meaning: str) -> str | None:
        forms = self._forms_of.get(meaning)
        if not forms or self._rng.random() > sum(forms.values()):
            return None
        return self._rng.choices(list(forms), list(forms.values()))[0]

    def _teen_spelling(self, syllable: Syllable) -> str:
        word = syllable.spell()
        if self._rng.random() < STRETCHED:
            return word + unaccent(word[-1]) * self._rng.randint(1, 4)
        return self._by_rule(syllable, "teencode") if self._rng.random() < BENT else word

    def _slip(self, meant: Syllable) -> str:
        (slip,) = self._rng.choices(list(self._slip_shares), list(self._slip_shares.values()))
        for _ in range(TRIES):
            typed = slip(meant)
            survives = typed in self._reader.lexicon.spellings or self._rng.random() < NON_WORD_SURVIVAL
            if typed and typed != meant.spell() and survives:
                return typed
        return meant.spell()

    def _wrong_marks(self, meant: Syllable) -> str:
        spellings = {meant.letters, unaccent(meant.letters), meant.letters.replace("ươ", "uô")}
        for at, letter in enumerate(meant.letters):
            spellings |= {
                meant.letters[:at] + new + meant.letters[at + 1 :] for new in self._same_key[unaccent(letter)]
            }
        options = [Syllable(letters, tone) for letters in sorted(spellings) for tone in ["", *TONES]]
        options.remove(meant)
        return self._rng.choices(options, [diacritics_chance(meant, typed) for typed in options])[0].spell()

    def _wrong_key(self, meant: Syllable) -> str:
        """Fingers favour the words that they know."""
        options = [self._any_wrong_key(meant) for _ in range(4)]
        return self._rng.choices(options, list(map(self._reader.familiarity, options)))[0]

    def _any_wrong_key(self, meant: Syllable) -> str:
        rng = self._rng
        word = meant.letters
        at = rng.choice([*range(len(word)), len(word) - 1])  # the last letter goes wrong most
        key = rng.choice(self._touching[unaccent(word[at])] if rng.random() < TOUCHING_KEY else _COMMON_KEYS)
        before = word[:at]
        after = word[at + 1 :]
        shares = {
            before + after: 4.0,
            before + key + after: 2.0,
            before + key + word[at] + after: 1.5,
            before + word[at] + key + after: 1.5,
            before + after[:1] + word[at] + after[1:]: 1.2,
        }
        (letters,) = rng.choices(list(shares), list(shares.values()))
        return Syllable(letters, meant.tone if _VOWEL.search(unaccent(letters)) else "").spell()

    def _confused(self, meant: Syllable) -> str:
        return self._by_rule(meant, "spelling")

    def _by_rule(self, meant: Syllable, group: RuleGroup) -> str:
        edged = f"^{meant.letters}$"
        rules = [rule for rule in confusions(group) if rule.meant in edged]
        if not rules:
            return meant.spell()
        (rule,) = self._rng.choices(rules, [rule.chance for rule in rules])
        return Syllable(edged.replace(rule.meant, rule.typed, 1).strip("^$"), meant.tone).spell()

    def _misplaced(self, meant: Syllable) -> str:
        at = self._rng.choice([vowel.end() for vowel in _VOWEL.finditer(unaccent(meant.letters))])
        return unicodedata.normalize("NFC", meant.letters[:at] + meant.tone + meant.letters[at:])

    def _spaced(self, meant: Syllable) -> str:
        word = meant.spell()
        at = self._rng.randrange(len(word))
        return f"{word[:at]} {word[at:]}".strip()

    def _repeated(self, meant: Syllable) -> str:
        word = meant.spell()
        if word in NEVER_DOUBLED:
            return f"{word} {word}"
        return self._rng.choice([f"{word[:2]} {word}", word[:2] + word, word + word[-2:]])

    def _half_telex(self, meant: Syllable) -> str:
        """All its keys left in, or only that of the tone."""
        only_tone = meant.letters + TONE_KEYS["telex"].get(meant.tone, "")
        return self._rng.choice([keystrokes(meant, "telex", self._rng), only_tone])

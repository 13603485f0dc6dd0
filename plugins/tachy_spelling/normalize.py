"""Repairs that need no context: broken encodings, marks out of place, and words fused to a number."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cached_property

from tachy import Edit
from tachy_spelling.language import bare_set, table, word_set
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.mojibake import entity_edits, may_be_garbled, mojibake_edits
from tachy_spelling.protect import any_of
from tachy_spelling.syllables import TONES, Syllable, bare_letters, match_case

_INVISIBLE = "\u200b\u00ad\u2060\ufeff"
_LOOK_ALIKES = table("language")["look_alikes"]
_TO_LATIN = str.maketrans(_LOOK_ALIKES | dict.fromkeys(_INVISIBLE))
_MISREAD_1258 = table("language")["windows_1258"]["letters"]
_FROM_1258 = str.maketrans(_MISREAD_1258, _MISREAD_1258.encode("latin-1").decode("cp1258"))
# Only Windows-1258 read as Latin-1 gives these: ð for đ, ý for the ư of ươ, ưa or ưng, and a capital for a tone.
_SIGN_OF_1258 = re.compile("[ðÐÞ]|(?<![uU])ý[õờớợởỡanu]|[a-zâêôãõý][ÌÒ]")
_MARKED_CONSONANTS = "ñńǹṇḿṃǵćṕṭḥ"
_ODD_LETTER = re.compile(f"[\u0300-\u036f{_INVISIBLE}{''.join(_LOOK_ALIKES)}{_MARKED_CONSONANTS}]")
_TONE_AFTER_CODA = re.compile(f"[aeiouy][\u0302\u0306\u031b]?[cghmnpt]{{1,2}}[{TONES}]")
_WORD = re.compile(rf"[^\W\d_](?:[{_INVISIBLE}]?(?:[^\W\d_]|[\u0300-\u036f]))*+")
_LONGEST_WORD = 100  # past this it is noise, and sorting its marks would take quadratic time
_MUCH_COMMONER = 2  # times, by rank

_UNITS = word_set("codes", "units")
_FUSING_UNITS = word_set("codes", "fusing_units")
_COUNTED_WORDS = bare_set("codes", "counted_words")
_FUSED = re.compile(
    rf"""(?<![\w.,/@#-]) (?: (?P<before> [^\W\d_]{{2,7}}+ )? (?P<number> \d++ (?:[.,]\d++)*+ ) )?
         (?P<after> (?(number) [^\W\d_]{{0,12}}+ | (?:{any_of(_FUSING_UNITS)}) [^\W\d_]{{2,7}}+ ) ) (?![\w@/-])""",
    re.VERBOSE | re.IGNORECASE,
)
# A cheap test that spares most messages all the others.
_MAY_NEED_REPAIR = re.compile(
    rf"""[&ÃÄÆÌÒÞº»€Ÿ{_ODD_LETTER.pattern[1:-1]}] | ý[õờớợởỡanu]
         | \d (?: [^\W\d_]{{2}} | (?<=[^\W\d_]{{2}}\d) | [ ](?i:{any_of(_FUSING_UNITS)})[^\W\d_] )""",
    re.VERBOSE,
)


class Normalizer:
    def __init__(self, lexicon: Lexicon, disabled: Collection[str]) -> None:
        self._lexicon = lexicon
        self._disabled = disabled

    def edits(self, text: str) -> list[Edit]:
        """In order. Where two repairs claim the same letters, the earlier kind below wins."""
        if not _MAY_NEED_REPAIR.search(text):
            return []
        edits: list[Edit] = []
        if "unicode" not in self._disabled:
            if may_be_garbled(text):
                edits += [*mojibake_edits(text, self._ranks), *entity_edits(text)]
            edits += self._odd_letters(text)
        if "spacing" not in self._disabled:
            edits += self._fused_words(text)
        is_claimed = bytearray(len(text))
        chosen = []
        for edit in edits:
            if not any(is_claimed[edit.start : edit.end]):
                is_claimed[edit.start : edit.end] = b"\x01" * (edit.end - edit.start)
                chosen.append(edit)
        return sorted(chosen)

    def _odd_letters(self, text: str) -> Iterator[Edit]:
        is_1258 = bool(_SIGN_OF_1258.search(text))
        if not is_1258 and not _ODD_LETTER.search(text):
            return
        for match in _WORD.finditer(text):
            typed = match[0]
            if typed.isascii() or len(typed) > _LONGEST_WORD:
                continue
            repaired = _in_latin_letters(typed) if _ODD_LETTER.search(typed) else typed
            if is_1258:
                repaired = self._from_1258(typed, repaired)
            if repaired != typed:
                yield Edit(*match.span(), repaired, "unicode")

    def _from_1258(self, typed: str, otherwise: str) -> str:
        """Many right words hold the same letters (`lý`, `đã`), so the other reading must be much the commoner."""
        unknown = _MUCH_COMMONER * len(self._ranks) + 1
        converted = unicodedata.normalize("NFC", typed.translate(_FROM_1258))
        rank = self._ranks.get(Syllable.parse(converted).spell(), unknown)
        is_well_spelled = not Syllable.parse(otherwise).is_misplaced_in(otherwise.lower())
        other_rank = self._ranks.get(Syllable.parse(otherwise).spell(), unknown) if is_well_spelled else unknown
        # Ð is also a common look-alike of Đ, so it casts no doubt on a right word.
        is_doubted = other_rank == unknown or "ð" in typed or _SIGN_OF_1258.search(typed) or "õ" in typed
        return converted if is_doubted and rank * _MUCH_COMMONER < other_rank else otherwise

    def _fused_words(self, text: str) -> Iterator[Edit]:
        """`16gbhiện`, `vay100trieu`, `tháng12`."""
        for match in _FUSED.finditer(text):
            before = match["before"] or ""
            number = match["number"] or ""
            unit, after = self._unit_and_word(match["after"], has_number=bool(number))
            if before:
                # One digit after a word may be a VNI key, and a bare word before a number is how codes look.
                is_plain_number = len(number) > 1 or bool(after)
                has_a_word = not before.isascii() or bool(after)
                if not (self._is_word(before) and is_plain_number and has_a_word) or (unit and unit not in _UNITS):
                    continue
            is_decimal_amount = not unit and not number.isdigit()
            if (before or after) and not is_decimal_amount:
                yield Edit(*match.span(), " ".join(filter(None, [before, number + unit, after])), "spacing")

    def _unit_and_word(self, letters: str, *, has_number: bool) -> tuple[str, str]:
        """Part the letters after a number into a unit and a word. If they hold no word, they are all unit."""
        if letters.lower() in _UNITS or self._lexicon.is_foreign(letters.lower()):
            return letters, ""
        is_counted = letters in _COUNTED_WORDS
        if has_number and len(letters) > 1 and self._is_word(letters) and (is_counted or not letters.isascii()):
            return "", letters
        for at in range(1, len(letters) - 1):
            unit = letters[:at].lower()
            word = letters[at:]
            is_clear = unit in _FUSING_UNITS or (has_number and unit in _UNITS and not word.isascii())
            if is_clear and word.islower() and self._is_word(word):
                return letters[:at], word
        return letters, ""

    def _is_word(self, word: str) -> bool:
        if word.isascii():
            return word.lower() in bare_letters() and not word.isupper()
        return Syllable.parse(word).spell() in self._lexicon.spellings

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {spelling: rank for rank, spelling in enumerate(self._lexicon.spellings, 1)}


def _in_latin_letters(typed: str) -> str:
    """Compose its marks, drop invisible characters, and undo look-alike letters and a tone typed one letter late."""
    composed = unicodedata.normalize("NFC", typed)
    latin = unicodedata.normalize("NFC", composed.translate(_TO_LATIN))
    # A word with no Latin letter at all belongs to the other alphabet.
    has_latin = any(unicodedata.name(letter, "").startswith("LATIN") for letter in composed)
    syllable = Syllable.parse(latin)
    if not has_latin or not syllable.is_valid:
        return composed
    if _TONE_AFTER_CODA.search(unicodedata.normalize("NFD", latin.lower())):
        return match_case(syllable.spell(), latin)
    return latin

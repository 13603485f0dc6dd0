"""The error model: the chance that one syllable comes out as another."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from os.path import commonprefix
from typing import Literal, NamedTuple

from tachy_models.words import unaccent
from tachy_spelling.language import table
from tachy_spelling.syllables import Syllable

MARKS = table("errors")["marks"]
KEYS = table("errors")["keys"]
RuleGroup = Literal["spelling", "teencode"]


class Confusion(NamedTuple):
    """Letters that are typed for others. `^` and `$` mark the word's edges."""

    meant: str
    typed: str
    chance: float


class KeySlip(NamedTuple):
    chance: float
    marks_chance: float  # of the marks on the other letters


@cache
def touching_keys() -> frozenset[str]:
    """Pairs of keys that touch. Each row of a keyboard lies half a key right of the row above."""
    places = []
    for row, keys in enumerate(table("language")["keystrokes"]["rows"]):
        places += [(key, row, column + row / 2) for column, key in enumerate(keys)]
    return frozenset(
        key + other
        for (key, row, column), (other, other_row, other_column) in product(places, places)
        if abs(row - other_row) <= 1 and abs(column - other_column) <= 1
    )


def tone_chance(meant: str, typed: str) -> float:
    if meant == typed:
        return 1.0
    if not typed:
        return float(MARKS["tone_dropped"][meant])
    if not meant:
        return float(MARKS["tone_added"])
    return float(MARKS["tone_confused"].get(meant + typed, MARKS["tone_changed"]))


def marks_chance(meant: str, typed: str) -> float:
    """For two runs of the same letters. Several slips of one sort count as one, since ươ is one keystroke."""
    if meant == typed:
        return 1.0
    chance = 1.0
    for slip in sorted({_mark_slip(wanted, got) for wanted, got in zip(meant, typed, strict=True) if wanted != got}):
        chance *= MARKS[slip]
    return chance


def _mark_slip(wanted: str, got: str) -> str:
    if got.isascii():
        return "mark_dropped"
    return "mark_added" if wanted.isascii() else "mark_changed"


def diacritics_chance(meant: Syllable, typed: Syllable) -> float:
    """For two syllables that differ only in diacritics."""
    tone = tone_chance(meant.tone, typed.tone)
    marks = marks_chance(meant.letters, typed.letters)
    if tone < 1 and marks < 1:
        return tone * marks * float(MARKS["together"])
    return tone * marks


def toneless_chance(meant: Syllable, typed: Syllable) -> float:
    """For two syllables that differ only in diacritics, and a typist who has no tones. 0 if a mark was added."""
    wrong_letters = [got for wanted, got in zip(meant.letters, typed.letters, strict=True) if wanted != got]
    if typed.tone or not all(map(str.isascii, wrong_letters)):
        return 0.0
    return float(MARKS["also_dropped"]) if wrong_letters else 1.0


def familiarity(frequency: float) -> float:
    """How much likelier a wrong key is when it makes a word of this frequency."""
    rule = KEYS["familiarity"]
    factor = (frequency / rule["usual"]) ** rule["power"]
    return float(min(max(factor, rule["least"]), rule["most"]))


@lru_cache(5000)  # the tones of one syllable share it
def key_slip(meant: str, typed: str) -> KeySlip:
    """For letters that are one key apart."""
    meant_keys = unaccent(meant)
    typed_keys = unaccent(typed)
    at = len(commonprefix([meant_keys, typed_keys]))  # noqa: RUF071 (these are no paths)
    if len(typed) < len(meant):
        slip = "dropped_last" if at == len(typed) else "dropped"
        return KeySlip(KEYS[slip], marks_chance(_without(meant, at), typed))
    if len(typed) > len(meant):
        return KeySlip(KEYS[_added_key(typed_keys, at)], marks_chance(meant, _without(typed, at)))
    if meant_keys[at + 1 :] == typed_keys[at + 1 :]:
        slip = "neighbour" if meant_keys[at] + typed_keys[at] in touching_keys() else "other"
        return KeySlip(KEYS[slip], marks_chance(_without(meant, at), _without(typed, at)))
    in_order = typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :]
    return KeySlip(KEYS["swapped"], marks_chance(meant, in_order))


def _without(letters: str, at: int) -> str:
    return letters[:at] + letters[at + 1 :]


def _added_key(keys: str, at: int) -> str:
    beside = keys[max(at - 1, 0) : at] + keys[at + 1 : at + 2]
    if keys[at] in beside:
        return "doubled"
    return "neighbour_added" if any(keys[at] + key in touching_keys() for key in beside) else "other_added"


@cache
def confusions(group: RuleGroup) -> list[Confusion]:
    rules = [Confusion(*rule) for rule in table("errors")["confusions"][group]]
    if group == "spelling":
        rules += [Confusion(rule.typed, rule.meant, rule.chance) for rule in rules]
    return rules


def unconfuse(letters: str, group: RuleGroup) -> Iterator[tuple[str, float]]:
    """What these letters may have been meant as, by one rule of the group, and that rule's chance."""
    edged = f"^{letters}$"
    for meant, typed, chance in confusions(group):
        if typed in edged:
            yield edged.replace(typed, meant, 1).strip("^$"), chance

"""The error model: the chance that one syllable comes out as another."""

from collections.abc import Iterator
from functools import cache, lru_cache

from tachy_models.words import unaccent
from tachy_spelling.language import table
from tachy_spelling.syllables import Syllable

MARKS, KEYS = table("errors")["marks"], table("errors")["keys"]


@cache
def touching_keys() -> frozenset[str]:
    """Pairs of keys that touch. Each row of a keyboard lies half a key right of the row above."""
    rows = table("language")["keystrokes"]["rows"]
    places = {key: (row, column + row / 2) for row, keys in enumerate(rows) for column, key in enumerate(keys)}
    return frozenset(
        a + b for a, (y, x) in places.items() for b, (v, u) in places.items() if abs(y - v) <= 1 and abs(x - u) <= 1
    )


def tone_chance(meant: str, typed: str) -> float:
    if meant == typed:
        return 1.0
    if not meant or not typed:
        return float(MARKS["tone_dropped"][meant] if meant else MARKS["tone_added"])
    return float(MARKS["tone_confused"].get(meant + typed, MARKS["tone_changed"]))


def marks_chance(meant: str, typed: str) -> float:
    """For two runs of the same letters. Several slips of one sort count as one, since ươ is one keystroke."""
    slips = {
        "mark_dropped" if got.isascii() else "mark_added" if wanted.isascii() else "mark_changed"
        for wanted, got in zip(meant, typed, strict=True)
        if wanted != got
    }
    chance = 1.0
    for slip in slips:
        chance *= MARKS[slip]
    return chance


def diacritics_chance(meant: Syllable, typed: Syllable) -> float:
    """For two syllables that differ only in diacritics."""
    tone, marks = tone_chance(meant.tone, typed.tone), marks_chance(meant.letters, typed.letters)
    return tone * marks * (MARKS["together"] if tone < 1 and marks < 1 else 1)


def habit(frequency: float) -> float:
    """How much likelier a wrong key is when it makes a word of this frequency."""
    rule = KEYS["habit"]
    return float(min(max((frequency / rule["usual"]) ** rule["power"], rule["least"]), rule["most"]))


@lru_cache(5000)  # the tones of one syllable share it
def key_slip(meant: str, typed: str) -> tuple[float, float]:
    """For letters that are one key apart: the chance of that slip, and of the marks on the other letters."""
    a, b = unaccent(meant), unaccent(typed)
    at = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    if len(b) < len(a):
        chance = KEYS["dropped_last" if at == len(b) else "dropped"]
        return chance, marks_chance(meant[:at] + meant[at + 1 :], typed)
    if len(b) > len(a):
        around = b[max(at - 1, 0) : at] + b[at + 1 : at + 2]
        near = any(b[at] + key in touching_keys() for key in around)
        chance = KEYS["doubled" if b[at] in around else "neighbour_added" if near else "other_added"]
        return chance, marks_chance(meant, typed[:at] + typed[at + 1 :])
    if a[at + 1 :] == b[at + 1 :]:
        chance = KEYS["neighbour" if a[at] + b[at] in touching_keys() else "other"]
        return chance, marks_chance(meant[:at] + meant[at + 1 :], typed[:at] + typed[at + 1 :])
    return KEYS["swapped"], marks_chance(meant, typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :])


@cache
def confusion_rules(group: str) -> list[tuple[str, str, float]]:
    """Meant letters, typed letters and chance."""
    rules = [(meant, typed, chance) for meant, typed, chance in table("errors")["confusions"][group]]
    return rules + [(typed, meant, chance) for meant, typed, chance in rules if group == "spelling"]


def unconfuse(letters: str, group: str) -> Iterator[tuple[str, float]]:
    """What these letters may have been meant as, by one rule of the group, and that rule's chance."""
    edged = f"^{letters}$"
    for meant, typed, chance in confusion_rules(group):
        if typed in edged:
            yield edged.replace(typed, meant, 1).strip("^$"), chance

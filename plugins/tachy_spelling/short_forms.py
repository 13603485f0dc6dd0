"""The short forms that we know, with what each may mean in a register."""

from functools import cache
from typing import NamedTuple

from tachy_spelling.language import DATA
from tachy_spelling.settings import Register


class Meaning(NamedTuple):
    text: str
    chance: float  # how readily people shorten it this way


@cache
def short_forms(register: Register) -> dict[str, list[Meaning]]:
    forms: dict[str, list[Meaning]] = {}
    for line in (DATA / "teencode.tsv").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        form, meaning, *chances = line.split("\t")
        chance = float(chances[-1] if register == "social" else chances[0])
        if chance:
            forms.setdefault(form, []).append(Meaning(meaning, chance))
    return forms

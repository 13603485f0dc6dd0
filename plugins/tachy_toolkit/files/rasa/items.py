"""What Rasa's three forms of NLU data have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tachy import Slot

KINDS = ("intent", "synonym", "lookup", "regex")


class Example(NamedTuple):
    """`place` is a line number or a path in JSON."""

    place: int | str
    text: str
    problem: str | None = None


class LookupFile(NamedTuple):
    """A lookup's entries may stand in a file of their own."""

    place: int | str
    name: str


@dataclass
class Item:
    """An intent, a synonym, a lookup or a regex.

    JSON gives entities by their offsets, so `slots` holds them under each example's place. The other forms mark
    them in the text, and say where the file has each line of examples: `ranges` are pairs of offsets.
    """

    kind: str
    name: str
    examples: list[Example] = field(default_factory=list)
    files: list[LookupFile] = field(default_factory=list)
    slots: dict[int | str, Sequence[Slot]] = field(default_factory=dict)
    ranges: list[tuple[int, int]] = field(default_factory=list)

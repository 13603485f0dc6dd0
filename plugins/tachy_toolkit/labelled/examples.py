"""Labelled messages in memory, checked as they are added."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tachy import MAX_PARSE_LENGTH, Slot
from tachy_toolkit.files.rasa.markup import parse_markup


class Example(NamedTuple):
    text: str
    intent: str
    slots: list[Slot]


@dataclass
class Dataset:
    examples: list[Example] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)  # the value that each wording stands for
    lookups: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    regexes: list[tuple[str, str]] = field(default_factory=list)  # each with its name
    problems: list[str] = field(default_factory=list)  # the bad rows, each with its place
    files: list[Path] = field(default_factory=list)  # what it was read from
    _first_spellings: dict[str, str] = field(default_factory=dict)

    def add(self, place: str, text: str, intent: str, slots: Sequence[Slot]) -> None:
        intent = unicodedata.normalize("NFC", intent.strip())
        problem = self._problem_with(text, intent, slots)
        if problem:
            self.reject(place, problem)
        else:
            self.examples.append(Example(text, intent, list(slots)))

    def add_marked(self, place: str, example: str, intent: str) -> None:
        """Add an example whose entities are marked as in Rasa."""
        try:
            text, slots = parse_markup(example)
        except ValueError as error:
            self.reject(place, str(error))
        else:
            self.add(place, text, intent, slots)

    def reject(self, place: str, problem: str) -> None:
        self.problems.append(f"{place}: {problem}")

    def _problem_with(self, text: str, intent: str, slots: Sequence[Slot]) -> str | None:
        if not text.strip():
            return "it has no text"
        if not intent:
            return "it has no intent"
        key = unicodedata.normalize("NFKC", intent).casefold().rstrip(".")
        first_spelling = self._first_spellings.setdefault(key, intent)
        if intent != first_spelling:
            return f"its intent {intent!r} is spelled {first_spelling!r} in an earlier row"
        if len(text) > MAX_PARSE_LENGTH:
            return f"its text is over {MAX_PARSE_LENGTH:,} characters"
        for slot in slots:
            if not 0 <= slot.start < slot.end <= len(text):
                return f"entity {slot.entity!r} at {slot.start}..{slot.end} does not fit"
        return None

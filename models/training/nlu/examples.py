"""MASSIVE as tagged tokens, and variations that bring it closer to what people type."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tachy_models.words import TOKEN, is_word, unaccent
from training import sources

NUMERIC_SLOTS = {"time", "date", "change_amount", "general_frequency"}
# The chance of each change to a varied request.
COURTESY = 0.25
CAPITAL = 0.2
CARELESS = 0.1
LOST_MARKS = 0.2  # for each word of a careless request
LOCAL_NAME = 0.6
LOWER_CASE_NAME = 0.3
OTHER_VALUE = 0.5
DIGITS = 0.5
SHORT_HOUR = 0.5
TITLE_CASE = 0.4


class Chunk(NamedTuple):
    text: str
    slot: str | None = None


@dataclass(frozen=True)
class Utterance:
    """A request's words with their BIO tags, if those are known. A null intent means out of scope."""

    tokens: list[str]
    tags: list[str]
    intent: str | None


def words(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if is_word(token)]


def _utterance(chunks: list[Chunk], intent: str) -> Utterance:
    tokens: list[str] = []
    tags: list[str] = []
    for text, slot in chunks:
        for index, token in enumerate(words(text)):
            edge = "B" if index == 0 else "I"
            tokens.append(token)
            tags.append(f"{edge}-{slot}" if slot else "O")
    return Utterance(tokens, tags, intent)


def _chunks(row: sources.Row) -> list[Chunk]:
    text = row["text"]
    chunks = []
    done = 0
    for entity in row["entities"]:
        chunks.append(Chunk(text[done : entity["start"]]))
        chunks.append(Chunk(text[entity["start"] : entity["end"]], entity["entity"]))
        done = entity["end"]
    return [*chunks, Chunk(text[done:])]


def _capitalised(chunks: list[Chunk]) -> list[Chunk]:
    first = next(index for index, chunk in enumerate(chunks) if chunk.text)
    text, slot = chunks[first]
    return [Chunk(text[0].upper() + text[1:], slot), *chunks[first + 1 :]]


def _careless(chunk: Chunk, rng: random.Random) -> Chunk:
    typed = [unaccent(word) if rng.random() < LOST_MARKS else word for word in chunk.text.split()]
    return Chunk(" ".join(typed), chunk.slot)


class Massive:
    """The training requests, as they are or varied."""

    def __init__(self, data: Path, rows: list[sources.Row]) -> None:
        self.rows = [(_chunks(row), row["intent"]) for row in rows if words(row["text"])]
        self.intents = sorted({intent for _, intent in self.rows})
        self._values: dict[str, list[str]] = defaultdict(list)
        for chunks, _ in self.rows:
            for text, slot in chunks:
                if slot:
                    self._values[slot].append(text)
        self.slots = sorted(self._values)
        self.tags = ["O", *(f"{edge}-{slot}" for edge in "BI" for slot in self.slots)]
        full_names = [row[0] for row in sources.lexicon(data, "given_names")]
        last_words = [name.split()[-1] for name in full_names]
        self._local_names = {
            "place_name": sources.place_names(data, levels=1) * 6 + sources.place_names(data, levels=2),
            "person": full_names + last_words * 2,
        }
        self._digits = dict(line.split("\t") for line in sources.own_lines("number_words.txt"))
        longest_first = sorted(self._digits, key=len, reverse=True)
        self._number = re.compile(rf"\b(?:{'|'.join(longest_first)})\b")
        self._courtesies = sources.own_lines("courtesies.txt")

    def draw(self, rng: random.Random, varied: float) -> list[Utterance]:
        """Every request once, with a share of them varied."""
        return [
            _utterance(self._vary(chunks, rng) if rng.random() < varied else chunks, intent)
            for chunks, intent in self.rows
        ]

    def _vary(self, chunks: list[Chunk], rng: random.Random) -> list[Chunk]:
        chunks = [Chunk(self._vary_value(text, slot, rng) if slot else text, slot) for text, slot in chunks]
        if rng.random() < COURTESY:
            before, after = rng.choice(self._courtesies).split("_")
            chunks = [Chunk(before), *chunks, Chunk(after)]
        if rng.random() < CAPITAL:
            chunks = _capitalised(chunks)
        if rng.random() < CARELESS:
            chunks = [_careless(chunk, rng) for chunk in chunks]
        return chunks

    def _vary_value(self, text: str, slot: str, rng: random.Random) -> str:
        if slot in self._local_names and rng.random() < LOCAL_NAME:
            name = rng.choice(self._local_names[slot])
            return name.lower() if rng.random() < LOWER_CASE_NAME else name
        if rng.random() < OTHER_VALUE:
            text = rng.choice(self._values[slot])
        if slot in NUMERIC_SLOTS and rng.random() < DIGITS:
            text = self._number.sub(lambda match: self._digits[match[0]], text)
            return re.sub(r"(\d) giờ(?: (\d+))?", r"\1h\2", text) if rng.random() < SHORT_HOUR else text
        if slot.endswith("_name") and rng.random() < TITLE_CASE:
            return text.title()
        return text

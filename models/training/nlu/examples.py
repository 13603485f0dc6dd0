"""MASSIVE as tagged tokens, and variations that bring it closer to what people type."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tachy_models.words import TOKEN, is_word, unaccent
from training import sources

Chunk = tuple[str, str | None]  # text, and the slot that it fills
NUMERIC_SLOTS = {"time", "date", "change_amount", "general_frequency"}


@dataclass(frozen=True)
class Utterance:
    """A request's words with their BIO tags. A null intent means out of scope."""

    tokens: list[str]
    tags: list[str]
    intent: str | None


def words(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if is_word(token)]


def untagged(text: str, intent: str | None = None) -> Utterance:
    return _utterance([(text, None)], intent)


def _utterance(chunks: list[Chunk], intent: str | None) -> Utterance:
    tokens, tags = [], []
    for text, slot in chunks:
        for index, token in enumerate(words(text)):
            tokens.append(token)
            tags.append(f"{'I' if index else 'B'}-{slot}" if slot else "O")
    return Utterance(tokens, tags, intent)


def _chunks(row: sources.Row) -> list[Chunk]:
    text, chunks, at = row["text"], list[Chunk](), 0
    for entity in row["entities"]:
        chunks += [(text[at : entity["start"]], None), (text[entity["start"] : entity["end"]], entity["entity"])]
        at = entity["end"]
    return [*chunks, (text[at:], None)]


class Massive:
    """The training requests, as they are or varied."""

    def __init__(self, data: Path, rows: list[sources.Row]) -> None:
        self.rows = [(_chunks(row), row["intent"]) for row in rows if words(row["text"])]
        self.intents = sorted({intent for _, intent in self.rows})
        self.values: dict[str, list[str]] = defaultdict(list)
        for chunks, _ in self.rows:
            for text, slot in chunks:
                if slot:
                    self.values[slot].append(text)
        self.slots = sorted(self.values)
        self.tags = ["O", *(f"{edge}-{slot}" for edge in "BI" for slot in self.slots)]
        given_names = [row[0] for row in sources.lexicon(data, "given_names")]
        self.local_names = {
            "place_name": sources.place_names(data, levels=1) * 6 + sources.place_names(data, levels=2),
            "person": given_names + [name.split()[-1] for name in given_names] * 2,
        }
        self.digits = dict(line.split("\t") for line in sources.own_lines("number_words.txt"))
        self.number = re.compile(rf"\b(?:{'|'.join(sorted(self.digits, key=len, reverse=True))})\b")
        self.courtesies = sources.own_lines("courtesies.txt")

    def draw(self, rng: random.Random, varied: float) -> list[Utterance]:
        """Every request once, with a share of them varied."""
        return [
            _utterance(self._vary(chunks, rng) if rng.random() < varied else chunks, intent)
            for chunks, intent in self.rows
        ]

    def _vary(self, chunks: list[Chunk], rng: random.Random) -> list[Chunk]:
        chunks = [(self._vary_value(text, slot, rng) if slot else text, slot) for text, slot in chunks]
        if rng.random() < 0.25:
            before, after = rng.choice(self.courtesies).split("_")
            chunks = [(before, None), *chunks, (after, None)]
        if rng.random() < 0.2:
            first = next(index for index, (text, _) in enumerate(chunks) if text)
            text, slot = chunks[first]
            chunks[first] = (text[0].upper() + text[1:], slot)
        if rng.random() < 0.1:
            chunks = [(" ".join(unaccent(w) if rng.random() < 0.2 else w for w in t.split()), s) for t, s in chunks]
        return chunks

    def _vary_value(self, text: str, slot: str, rng: random.Random) -> str:
        if slot in self.local_names and rng.random() < 0.6:
            name = rng.choice(self.local_names[slot])
            return name if rng.random() < 0.7 else name.lower()
        if rng.random() < 0.5:
            text = rng.choice(self.values[slot])
        if slot in NUMERIC_SLOTS and rng.random() < 0.5:
            text = self.number.sub(lambda match: self.digits[match[0]], text)
            return re.sub(r"(\d) giờ(?: (\d+))?", r"\1h\2", text) if rng.random() < 0.5 else text
        return text.title() if slot.endswith("_name") and rng.random() < 0.4 else text

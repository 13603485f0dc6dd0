"""The splitter's training messages: written rows, rows composed from single requests, and noise."""

import random
import re
from pathlib import Path

from tachy_train.split.noise import roughen
from training import sources
from training.sources import Row
from tachy_train.split.tags import Tagged, derive

BARE_JOINS = 0.33
COORDINATOR = re.compile(" (?:và|rồi|sau đó) ")


class Messages:
    def __init__(self, data: Path) -> None:
        self.rows = [row for row in sources.written_rows() if row["domain"] not in sources.HELD_OUT_DOMAINS]
        self.written = [tagged for row in self.rows if (tagged := derive(row))]
        self.joins = [line.replace("_", " ") for line in sources.own_lines("connectives.txt")]
        requests = sources.massive(data)
        self.commands = [row["text"] for row in requests if not _may_hold_two_actions(row)]
        self.unlabelled = [row["text"] for row in requests if _may_hold_two_actions(row)]
        self.statements = [line for line in sources.corpus(data, "tatoeba") if len(line) < 90]
        self.alone = [row for row in self.rows if "context" not in row]
        self.by_domain: dict[str, list[Row]] = {}
        for row in self.alone:
            self.by_domain.setdefault(row["domain"], []).append(row)

    def draw(self, rng: random.Random, composed: int) -> list[Tagged]:
        """Every written row and some newly composed ones, with noise."""
        fresh = [tagged for _ in range(composed) if (tagged := derive(self._compose(rng)))]
        return [roughen(tagged, rng) for tagged in self.written + fresh]

    def _compose(self, rng: random.Random) -> Row:
        choice = rng.random()
        if choice < 0.3:
            row = _single(rng.choice(self.commands))
        elif choice < 0.33:
            row = _single(rng.choice(self.statements))
        elif choice < 0.43:
            row = _single(rng.choice(rng.choice(self.rows)["queries"]))
        elif choice < 0.8:
            row = self._join([_single(text) for text in rng.sample(self.commands, rng.choice([2, 2, 2, 3]))], rng)
        else:
            rows = rng.sample(self.by_domain[rng.choice(self.alone)["domain"]], rng.choice([2, 2, 2, 2, 3]))
            row = self._join([r if rng.random() < 0.35 else _single(rng.choice(r["queries"])) for r in rows], rng)
        if rng.random() < (0.4 if len(row["queries"]) == 1 else 0.05):
            row["context"] = [rng.choice(self.rows)["text"]]  # unrelated, so nothing is carried over
        return row

    def _join(self, rows: list[Row], rng: random.Random) -> Row:
        text = rows[0]["text"]
        for row in rows[1:]:
            join = " " if rng.random() < BARE_JOINS else rng.choice(self.joins)
            following = row["text"] if text[-1] in ".?" and join == " " else row["text"][0].lower() + row["text"][1:]
            text = (text if join == " " else text.rstrip(".?!")) + join + following
        return {"text": text, "queries": [query for row in rows for query in row["queries"]]}


def _may_hold_two_actions(row: Row) -> bool:
    """About 2% of MASSIVE does. A coordinator inside a slot, or just before one, only joins objects."""
    slots = [range(entity["start"], entity["end"]) for entity in row["entities"]]
    return any(all(match.end() not in slot for slot in slots) for match in COORDINATOR.finditer(row["text"]))


def _single(text: str) -> Row:
    return {"text": text, "queries": [text]}

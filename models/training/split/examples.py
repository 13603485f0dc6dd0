"""The splitter's training messages: written rows, and rows composed from single requests and from the corpus."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from tachy_models.words import is_word
from tachy_split.sequence import TURN_END
from tachy_split.training.noise import roughen
from tachy_split.training.tags import Tagged, derive
from tachy_split.training.transfer import clause_starts
from training import sources
from training.nlu.examples import Massive
from training.sources import Row

BARE_JOINS = 0.33
COORDINATOR = re.compile(" (?:và|rồi|sau đó) ")
_ONE_CLAUSE = re.compile(r"(?:\w+ ){3,22}\w+[.?]?")
PROSE = ("tatoeba", "commonvoice", "xquad", "ntrex_news", "ud_vtb", "home_assistant", "android_ui", "wikipedia_1")


class Mix(NamedTuple):
    """The share of each kind of composed row, of commands that are varied, and of rows repeated as two turns."""

    shares: dict[str, float]
    varied: float
    as_turns: float
    singles_twice: bool = False


PLAIN = Mix({"command": 0.3, "prose": 0.03, "query": 0.1, "commands": 0.37, "rows": 0.2}, 0, 0)
# These teach what not to split. Used from the start, they cost accuracy on the written rows' held-out domains.
CAUTIOUS = Mix(
    {"command": 0.42, "prose": 0.22, "query": 0.04, "background": 0.03, "commands": 0.22, "rows": 0.07}, 0.55, 0.4
)
BALANCED = Mix(
    {"command": 0.38, "prose": 0.14, "query": 0.06, "background": 0.04, "commands": 0.3, "rows": 0.08}, 0.45, 0.4, True
)


class Messages:
    def __init__(self, data: Path) -> None:
        self.rows = [row for row in sources.written_rows() if row["domain"] not in sources.HELD_OUT_DOMAINS]
        self.written = [tagged for row in self.rows if (tagged := derive(row))]
        self.joins = [line.replace("_", " ") for line in sources.own_lines("connectives.txt")]
        doubles = {int(number) for line in sources.own_lines("massive_two_actions.txt") for number in line.split()}
        requests = [row for line, row in enumerate(sources.massive(data), 1) if line not in doubles]
        # Those that look splittable count several times.
        requests += 3 * [row for row in requests if COORDINATOR.search(row["text"])]
        self.massive = Massive(data, requests + sources.written_commands())
        casual = sources.sentences("casual")
        prose = [line for line in (*sources.corpus(data, *PROSE), *casual) if _ONE_CLAUSE.fullmatch(line)]
        self.questions = [line for line in prose if line.endswith("?")]
        self.statements = [line for line in prose if not line.endswith("?")]
        self.backgrounds = [
            line for line in self.statements if line.lower().startswith(("tôi ", "mình ")) and len(line) < 50
        ]
        self.alone = [row for row in self.rows if "context" not in row]
        self.by_domain: dict[str, list[Row]] = {}
        for row in self.alone:
            self.by_domain.setdefault(row["domain"], []).append(row)

    def draw(self, rng: random.Random, mix: Mix, composed: int) -> list[Tagged]:
        """Every written row, some of them again as two turns, and newly composed ones, all with noise."""
        turns = [two for tagged in self.written if rng.random() < mix.as_turns and (two := _as_two_turns(tagged))]
        again = [tagged for tagged in self.written if mix.singles_twice and not tagged.cuts]
        return [roughen(tagged, rng) for tagged in self.written + turns + again + self.composed(rng, mix, composed)]

    def composed(self, rng: random.Random, mix: Mix, count: int) -> list[Tagged]:
        commands = [" ".join(request.tokens) for request in self.massive.draw(rng, mix.varied)]
        kinds = rng.choices(list(mix.shares), list(mix.shares.values()), k=count)
        return [tagged for kind in kinds if (tagged := derive(self._compose(kind, commands, rng)))]

    def _compose(self, kind: str, commands: list[str], rng: random.Random) -> Row:
        count = rng.choice([2, 2, 2, 3])
        if kind == "command":
            row = _single(rng.choice(commands))
        elif kind == "prose":
            row = _single(_spoken(rng.choice(self.statements if rng.random() < 0.6 else self.questions), rng))
        elif kind == "query":
            row = _single(rng.choice(rng.choice(self.rows)["queries"]))
        elif kind == "background":
            row = _single(rng.choice(self.backgrounds).rstrip(".") + rng.choice([" ", ", "]) + rng.choice(commands))
        elif kind == "commands":
            row = self._join([_single(text) for text in rng.sample(commands, count)], rng)
        else:
            rows = rng.sample(self.by_domain[rng.choice(self.alone)["domain"]], count)
            row = self._join([r if rng.random() < 0.35 else _single(rng.choice(r["queries"])) for r in rows], rng)
        if rng.random() < (0.35 if len(row["queries"]) == 1 else 0.05):
            row["context"] = [rng.choice(self.rows)["text"]]  # unrelated, so nothing is carried over
        return row

    def _join(self, rows: list[Row], rng: random.Random) -> Row:
        text = rows[0]["text"]
        for row in rows[1:]:
            join = " " if rng.random() < BARE_JOINS else rng.choice(self.joins)
            following = row["text"] if text[-1] in ".?" and join == " " else row["text"][0].lower() + row["text"][1:]
            text = (text if join == " " else text.rstrip(".?!")) + join + following
        return {"text": text, "queries": [query for row in rows for query in row["queries"]]}


def _single(text: str) -> Row:
    return {"text": text, "queries": [text]}


def _spoken(text: str, rng: random.Random) -> str:
    return text.lower().rstrip(".?") if rng.random() < 0.75 else text


def _as_two_turns(tagged: Tagged) -> Tagged | None:
    """The first request as an earlier turn, where the second leans on it and it leans on nothing."""
    if tagged.first or not tagged.cuts or not tagged.copies or min(tagged.copies)[0] < min(tagged.cuts):
        return None
    edge = start = clause_starts(tagged)[0]
    while not is_word(tagged.tokens[start]):
        start += 1

    def moved(at: int) -> int:
        return at if at < edge else at - start + edge + 1

    return Tagged(
        [*tagged.tokens[:edge], TURN_END, *tagged.tokens[start:]],
        edge + 1,
        {moved(at) for at in sorted(tagged.cuts)[1:]},
        {moved(at) for at in tagged.drops if at >= start},
        {(moved(at), slot): [(moved(a), moved(b)) for a, b in spans] for (at, slot), spans in tagged.copies.items()},
    )

"""Make messages from a bot's examples, as people would send them: alone or joined, bare or with words around them."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from tachy_fit.language import CLOSINGS, JOINS, OPENINGS
from tachy_toolkit.labelled.split_rows import Row

SEVERAL = 0.5  # of the messages
WITH_OPENING = 0.12
WITH_CLOSING = 0.1
WITH_BACKGROUND = 0.22
AS_TYPED = 0.5  # a joined request keeps its capital and its final punctuation
LOWER_CASE = 0.15


class Made(NamedTuple):
    text: str
    joins: list[tuple[int, int]]  # the range between each two requests


class Joiner:
    """`rows` are the splitter's own messages. They lend the greetings, background and thanks around their asking."""

    def __init__(self, rows: Sequence[Row], rng: random.Random) -> None:
        self._rng = rng
        singles = [row for row in rows if row.get("asks") and len(row["queries"]) == 1]
        self._before = [row["text"][: row["asks"][0][0]].strip() for row in singles]
        self._after = [row["text"][row["asks"][-1][1] :] for row in singles]

    def draw(self, requests: Sequence[str], others: Sequence[str]) -> Made:
        """`others` are examples that stand alone but are never joined, such as greetings and short answers."""
        rng = self._rng
        if len(requests) < 2 or rng.random() > SEVERAL:
            made = Made(self._dressed(rng.choice([*requests, *others])), [])
        else:
            chosen = rng.sample(requests, min(rng.choice([2, 2, 3]), len(requests)))
            made = self._joined(chosen)
        if self._before and rng.random() < WITH_BACKGROUND:
            made = _after(rng.choice(self._before), made)
            made = made._replace(text=made.text + rng.choice(self._after))
        if rng.random() < LOWER_CASE and len(made.text.lower()) == len(made.text):
            made = made._replace(text=made.text.lower())
        return made

    def _joined(self, requests: list[str]) -> Made:
        text = self._dressed(requests[0])
        joins = []
        for request in map(self._dressed, requests[1:]):
            if self._rng.random() > AS_TYPED:
                text = text.rstrip(".?! ")
                request = request[0].lower() + request[1:]
            join = self._rng.choice(JOINS)
            joins.append((len(text), len(text) + len(join)))
            text += join + request
        return Made(text, joins)

    def _dressed(self, request: str) -> str:
        if self._rng.random() < WITH_OPENING:
            request = f"{self._rng.choice(OPENINGS)} {request}"
        if self._rng.random() < WITH_CLOSING:
            request = f"{request.rstrip('.?! ')} {self._rng.choice(CLOSINGS)}"
        return request


def _after(opening: str, made: Made) -> Made:
    shift = len(opening) + 1
    return Made(f"{opening} {made.text}", [(start + shift, end + shift) for start, end in made.joins])

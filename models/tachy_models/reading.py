"""What every NLU model here does before and after its network."""

import re
from collections.abc import Sequence
from typing import Any

from tachy import Intent, Understanding
from tachy_models.scores import Scores
from tachy_models.words import TOKEN, is_word

RANKED = 5
Answer = tuple[Understanding, list[dict[str, Any]]]  # with the nearest training examples, if they were asked for
NOTHING: Answer = (Understanding(), [])


def find_words(text: str) -> list[re.Match[str]]:
    """Segmented words (`Đà_Nẵng`) are read as their syllables."""
    return [match for match in TOKEN.finditer(text.replace("_", " ")) if is_word(match[0])]


def rank(chances: Scores, names: Sequence[str]) -> tuple[Intent | None, list[Intent]]:
    """The intent and the ranking. A chance beyond those of `names` is that of no intent."""
    order = (-chances).argsort(kind="stable")[: RANKED + 1].tolist()
    values = chances.take(order).tolist()
    ranking = [Intent(names[at], round(value, 3)) for at, value in zip(order, values, strict=True) if at < len(names)]
    return ranking[0] if order[0] < len(names) else None, ranking[:RANKED]


def penalty(before: str, tag: str) -> float:
    """An I- tag only ever continues its own slot."""
    return -20.0 if tag.startswith("I-") and tag[2:] != before[2:] else 0.0


def best_path(emissions: Scores, transitions: Scores, openings: Scores) -> list[int]:
    """Viterbi's search for the tags with the highest total score."""
    totals, steps = openings + emissions[0], []
    for scores in emissions[1:]:
        through = totals[:, None] + transitions
        steps.append(through.argmax(0))
        totals = through.max(0) + scores
    path = [int(totals.argmax())]
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return path[::-1]

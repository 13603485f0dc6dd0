"""The training examples that are most like a text."""

from collections.abc import Callable, Sequence
from typing import Any

from tachy_models.reading import word_texts
from tachy_models.scores import Scores


class Examples:
    """`rows` are texts with their intents, and `vectors` what `encode` makes of their words."""

    def __init__(
        self, rows: Sequence[Sequence[str]], vectors: Scores, encode: Callable[[Sequence[Sequence[str]]], Scores]
    ) -> None:
        self._rows = rows
        self._vectors = vectors
        self._encode = encode

    def nearest(self, text: str, count: int) -> list[dict[str, Any]]:
        """The nearest comes first. A text with no word is like none."""
        tokens = word_texts(text)
        if not tokens:
            return []
        (vector,) = self._encode([tokens])
        cosines = self._vectors @ vector
        nearest = []
        for at in (-cosines).argsort(kind="stable")[:count]:
            example, intent = self._rows[at]
            nearest.append({"text": example, "intent": intent, "similarity": round(float(cosines[at]), 3)})
        return nearest

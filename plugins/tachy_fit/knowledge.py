"""What a bot's examples say about its requests, as plain counts."""

from collections.abc import Sequence
from typing import Any

from tachy_fit.counting import learn_shares
from tachy_fit.phrases import Phrases
from tachy_fit.topics import Topics, count_words


def summarise(examples: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """As JSON. An example is its corrected text and its intent."""
    texts = [text for text, _ in examples]
    return {"phrases": Phrases.of(texts)._asdict(), "words": count_words(examples), "shares": learn_shares(texts)}


class Knowledge:
    def __init__(self, summary: dict[str, Any]) -> None:
        self.phrases = Phrases(**summary["phrases"])
        self.topics = Topics(summary["words"])
        self.shares: dict[str, float] = summary["shares"]

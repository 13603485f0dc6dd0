"""How often the bot's examples hold a phrase, begin with it, and end with it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tachy_models.memo import TokenMemo
from tachy_models.words import is_word, word_key
from tachy_split.closings import closing_start
from tachy_split.sequence import token_texts

LONGEST = 3  # tokens
SMOOTHING = 0.3
key_of = TokenMemo(word_key).__getitem__


class Phrases(NamedTuple):
    """A phrase is the keys of its tokens, with spaces between."""

    anywhere: dict[str, int]
    at_start: dict[str, int]
    at_end: dict[str, int]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Phrases":
        anywhere = Counter[str]()
        at_start = Counter[str]()
        at_end = Counter[str]()
        for text in dict.fromkeys(texts):
            tokens = token_texts(text)
            keys = list(map(key_of, tokens))
            words = [at for at, token in enumerate(tokens) if is_word(token)]
            if not words:
                continue
            ends = {words[-1] + 1, closing_start(tokens)}  # a request may come with its particles or without
            for size in range(1, LONGEST + 1):
                for start in range(len(keys) - size + 1):
                    phrase = " ".join(keys[start : start + size])
                    anywhere[phrase] += 1
                    if start == words[0]:
                        at_start[phrase] += 1
                    if start + size in ends:
                        at_end[phrase] += 1
        return cls(dict(anywhere), dict(at_start), dict(at_end))

    def familiarity(self, keys: Sequence[str]) -> float:
        return math.log1p(self.anywhere.get(" ".join(keys), 0))

    def edge_scores(self, edges: dict[str, int], phrases: Iterable[Sequence[str]]) -> list[float]:
        """For each phrase, the log-odds that it stands at such an edge, and how often it has."""
        scores = []
        for keys in phrases:
            phrase = " ".join(keys)
            at_edge = edges.get(phrase, 0)
            elsewhere = self.anywhere.get(phrase, 0) - at_edge
            scores += [math.log((at_edge + SMOOTHING) / (elsewhere + SMOOTHING)), math.log1p(at_edge)]
        return scores

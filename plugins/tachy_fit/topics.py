"""How well each intent's words explain the two sides of a gap, by naive Bayes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tachy_fit.phrases import key_of
from tachy_split.sequence import token_texts

PRIOR_WORDS = 30  # each intent counts as having so many more words, drawn from the whole bot
NEARBY = 7  # tokens


def count_words(examples: Iterable[tuple[str, str]]) -> dict[str, dict[str, int]]:
    """For each intent, how many of its examples hold each word. An example is its text and its intent."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, intent in examples:
        counts[intent].update(dict.fromkeys((key_of(token) for token in token_texts(text) if token.isalnum()), 1))
    return {intent: dict(words) for intent, words in counts.items()}


class Topics:
    def __init__(self, counts: Mapping[str, Mapping[str, int]]) -> None:
        words = sorted({word for own in counts.values() for word in own})
        self._rows = {word: row for row, word in enumerate(words, 1)}  # row 0 is for unknown words
        table = np.zeros((len(words), max(len(counts), 1)))
        for column, own in enumerate(counts.values()):
            table[[self._rows[word] - 1 for word in own], column] = list(own.values())
        overall = table.sum(1, keepdims=True) / max(table.sum(), 1)
        within_intent = (table + PRIOR_WORDS * overall) / (table.sum(0) + PRIOR_WORDS)
        self._evidence = np.pad(np.log(within_intent / overall), ((1, 0), (0, 0)))

    def describe(self, keys: Sequence[str], first: int, gaps: Sequence[tuple[int, int]]) -> NDArray[np.float64]:
        """A row for each gap: what is gained by giving each side an intent of its own, and how clear each side is."""
        rows = [self._rows.get(key, 0) for key in keys]
        totals = self._evidence[[0, *rows]].cumsum(0)  # of the tokens before each place
        before, after = np.array(gaps).T
        ends = before + 1
        left = totals[ends] - totals[first]
        right = totals[-1] - totals[after]
        near_left = totals[ends] - totals[np.maximum(ends - NEARBY, first)]
        near_right = totals[np.minimum(after + NEARBY, len(keys))] - totals[after]
        best = np.stack([left, right, left + right, near_left, near_right, near_left + near_right]).max(-1)
        gain = best[0] + best[1] - best[2]
        near_gain = best[3] + best[4] - best[5]
        columns = [gain, near_gain, gain.max() - gain, near_gain.max() - near_gain, best[0], best[1]]
        described: NDArray[np.float64] = np.log1p(np.stack(columns, 1).clip(min=0))
        return described

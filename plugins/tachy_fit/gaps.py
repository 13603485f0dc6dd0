"""The gaps between a message's words, each described for the model that knows the bot's requests.

Fitted folders depend on these features and their order. They use only the tagger's chances and never its inner states,
so that a folder still works when the tagger is retrained.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tachy_fit.counting import requests_before
from tachy_fit.knowledge import Knowledge
from tachy_fit.language import CONNECTIVES
from tachy_fit.phrases import key_of
from tachy_models.words import fold, is_word
from tachy_split.readings import log_odds
from tachy_split.sequence import ASKS, CUT, Tagging

LONGEST_CONNECTIVE = max(map(len, CONNECTIVES))
LEAST_WORDS = 2  # on each side
SENTENCE_ENDS = frozenset(".?!")


class Gap(NamedTuple):
    """Between two words. Only punctuation and a connective stand in it."""

    before: int
    after: int


def find_gaps(tagging: Tagging) -> list[Gap]:
    words = [at for at in range(tagging.first, len(tagging.tokens)) if is_word(tagging.tokens[at].text)]
    folded = [fold(tagging.tokens[at].text) for at in words]
    return [
        Gap(words[start - 1], words[end])
        for start, end in _between_words(folded)
        if start >= LEAST_WORDS and end <= len(words) - LEAST_WORDS
    ]


def _between_words(words: list[str]) -> Iterator[tuple[int, int]]:
    """The range of each connective, and an empty range between any other two words."""
    start = 1
    while start < len(words):
        sizes = range(LONGEST_CONNECTIVE, 0, -1)
        size = next((size for size in sizes if tuple(words[start : start + size]) in CONNECTIVES), 0)
        yield start, start + size
        start += size + 1


def describe(tagging: Tagging, gaps: list[Gap], knowledge: Knowledge) -> NDArray[np.float64]:
    """A row of features for each gap. There must be one."""
    texts = tagging.texts(0, len(tagging.tokens))
    keys = list(map(key_of, texts))
    phrases = knowledge.phrases
    requests = requests_before(keys, tagging.first, knowledge.shares)
    cuts = tagging.tags[:, CUT].tolist()
    asking = tagging.tags[:, ASKS].tolist() if tagging.tags.shape[1] > ASKS else [1.0] * len(texts)
    asking[: tagging.first] = [0.0] * tagging.first
    asking_up_to = list(accumulate(asking, max))
    asking_from = list(accumulate(reversed(asking), max))[::-1]
    any_cut = sum(cuts[tagging.first :])
    rows = []
    for before, after in gaps:
        between = texts[before + 1 : after]
        left = keys[max(before - 2, tagging.first) : before + 1]
        right = keys[after : after + 3]
        chance = sum(cuts[before + 1 : after + 1])
        by_tagger = [
            log_odds(chance),
            log_odds(sum(cuts[before : after + 2]) - chance),  # right beside it
            log_odds(any_cut - chance),
            asking_up_to[before],
            asking_from[after],
            asking[before],
            asking[after],
        ]
        by_form = [
            float(any(map(is_word, between))),
            float(not all(map(is_word, between))),
            float(not SENTENCE_ENDS.isdisjoint(between)),
            float(texts[after].istitle()),
            math.log(before + 1 - tagging.first),
            math.log(len(texts) - after),
        ]
        by_examples = [
            *phrases.edge_scores(phrases.at_end, [left[-1:], left[-2:], left]),
            *phrases.edge_scores(phrases.at_start, [right[:1], right[:2], right]),
            phrases.familiarity(keys[before : before + 2]),
            phrases.familiarity(keys[after - 1 : after + 1]),
            phrases.familiarity(keys[before - 1 : before + 2]),
            phrases.familiarity(keys[after - 1 : after + 2]),
        ]
        on_left = requests[before + 1]
        by_count = [min(on_left, 1.5), min(requests[-1] - requests[after], 1.5), min(requests[-1], 2.5)]
        by_count.append(abs(on_left - round(on_left)))
        rows.append(by_tagger + by_form + by_examples + by_count)
    return np.hstack([rows, knowledge.topics.describe(keys, tagging.first, gaps)])

"""New messages made from pieces of the labelled ones, for the teacher to label."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from tachy_models.words import is_word
from tachy_split.sequence import TURN_END
from tachy_split.training.tagged import Tagged, after_turn

LONGEST_SWAP = 4  # tokens
TOKENS_A_SWAP = 7
NEW_FOLLOW_UP = 0.25
NEW_REPLY = 0.12


def clause_starts(tagged: Tagged) -> list[int]:
    """Where each later request begins as spoken, with the connective before it."""
    starts = []
    for cut in sorted(tagged.cuts):
        start = cut
        while start > tagged.first and (start - 1 in tagged.drops or not is_word(tagged.tokens[start - 1])):
            start -= 1
        starts.append(start)
    return starts


class Recombiner:
    def __init__(self, examples: Sequence[Tagged]) -> None:
        self._examples = examples
        # Each of these is by domain.
        self._openings: dict[str, list[list[str]]] = defaultdict(list)
        self._follow_ups: dict[str, list[list[str]]] = defaultdict(list)
        self._replies: dict[str, list[list[str]]] = defaultdict(list)
        for tagged in examples:
            edges = [tagged.first, *clause_starts(tagged), len(tagged.tokens)]
            first, *rest = [tagged.tokens[start:end] for start, end in pairwise(edges)]
            (self._replies if tagged.first else self._openings)[tagged.domain].append(first)
            self._follow_ups[tagged.domain] += rest
        # The phrases that have stood between two words. A message's edge is "".
        self._between: dict[tuple[str, str], list[tuple[str, ...]]] = defaultdict(list)
        for tagged in examples:
            edged = ("", *tagged.tokens[tagged.first :], "")
            for start in range(1, len(edged) - 1):
                for end in range(start + 1, min(start + LONGEST_SWAP, len(edged) - 1) + 1):
                    self._between[edged[start - 1], edged[end]].append(edged[start:end])

    def draw(self, rng: random.Random) -> Tagged:
        """A follow-up or a reply after another opening of its domain, or a message with some phrases swapped."""
        source = rng.choice(self._examples)
        openings = self._openings[source.domain]
        follow_ups = self._follow_ups[source.domain]
        replies = self._replies[source.domain]
        choice = rng.random()
        if choice < NEW_FOLLOW_UP and openings and follow_ups:
            clauses = [rng.choice(openings), *rng.choices(follow_ups, k=rng.choice([1, 1, 2]))]
            return Tagged([token for clause in clauses for token in clause], is_labelled=False)
        if choice < NEW_FOLLOW_UP + NEW_REPLY and openings and replies:
            return after_turn(rng.choice(openings), Tagged(rng.choice(replies), is_labelled=False))
        return self._varied(source, rng)

    def _varied(self, tagged: Tagged, rng: random.Random) -> Tagged:
        edged = ["", *tagged.tokens[tagged.first :], ""]
        for _ in range(1 + len(edged) // TOKENS_A_SWAP):
            start = rng.randrange(1, len(edged) - 1)
            end = min(start + rng.randint(1, LONGEST_SWAP), len(edged) - 1)
            phrases = self._between.get((edged[start - 1], edged[end]))
            if phrases:
                edged[start:end] = rng.choice(phrases)
        message = [token for token in edged[1:-1] if token != TURN_END]
        return Tagged(tagged.tokens[: tagged.first] + message, tagged.first, is_labelled=False)

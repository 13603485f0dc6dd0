"""New messages made from pieces of the written ones, for the teacher to label."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from tachy_split.sequence import TURN_END
from tachy_split.training.noise import roughen
from tachy_split.training.tags import Tagged

LONGEST = 60  # tokens


def clause_starts(tagged: Tagged) -> list[int]:
    """Where each later request begins as spoken, with the connective before it."""
    edges = []
    for cut in sorted(tagged.cuts):
        while cut - 1 in tagged.drops or not tagged.tokens[cut - 1][0].isalnum():
            cut -= 1
        edges.append(cut)
    return edges


def _clauses(tagged: Tagged) -> list[list[str]]:
    edges = [tagged.first, *clause_starts(tagged), len(tagged.tokens)]
    return [tagged.tokens[start:end] for start, end in pairwise(edges)]


def _untagged(tokens: list[str], context: list[str]) -> Tagged:
    earlier = [*context, TURN_END] if context else []
    return Tagged(earlier + tokens, len(earlier))


def recombined(written: Sequence[Tagged], count: int, rng: random.Random) -> list[Tagged]:
    """Follow-ups after other openings of their domain, and messages with some words swapped."""
    openings, follow_ups, replies = (defaultdict[str, list[list[str]]](list) for _ in range(3))
    for tagged in written:
        first, *rest = _clauses(tagged)
        (replies if tagged.first else openings)[tagged.domain].append(first)
        follow_ups[tagged.domain] += rest
    swaps, found = _Swaps([tagged.tokens for tagged in written]), []
    for source in rng.choices(written, k=count):
        domain, choice = source.domain, rng.random()
        if choice < 0.4 and openings[domain] and follow_ups[domain]:
            clauses = [rng.choice(openings[domain]), *rng.choices(follow_ups[domain], k=rng.choice([1, 1, 2]))]
            tagged = _untagged([token for clause in clauses for token in clause], [])
        elif choice < 0.5 and openings[domain] and replies[domain]:
            tagged = _untagged(rng.choice(replies[domain]), rng.choice(openings[domain]))
        else:
            earlier = source.tokens[: max(source.first - 1, 0)]
            tagged = _untagged(swaps.vary(source.tokens[source.first :], rng), earlier)
        if tagged.first < len(tagged.tokens) <= LONGEST:
            found.append(roughen(tagged, rng))
    return [tagged for tagged in found if tagged.first < len(tagged.tokens)]


class _Swaps:
    """Replaces a phrase by another that has stood between the same two words."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.between: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        for tokens in sentences:
            edged = ["", *tokens, ""]
            for start in range(1, len(edged) - 1):
                for end in range(start + 1, min(start + 6, len(edged))):
                    if TURN_END not in edged[start:end]:
                        self.between[edged[start - 1], edged[end]].append(edged[start:end])

    def vary(self, tokens: list[str], rng: random.Random) -> list[str]:
        edged = ["", *tokens, ""]
        for _ in range(3):
            start = rng.randrange(1, len(edged) - 1)
            end = min(start + rng.randint(1, 4), len(edged) - 1)
            edged[start:end] = rng.choice(self.between.get((edged[start - 1], edged[end]), [edged[start:end]]))
        return edged[1:-1]

"""New messages made from pieces of the written ones, for the teacher to label."""

import random
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from tachy_models.words import TOKEN
from tachy_split.sequence import TURN_END
from training import sources
from training.split.examples import Messages, roughen
from training.split.tags import Tagged

LONGEST = 60  # tokens


def _clauses(tagged: Tagged) -> list[list[str]]:
    """The message's requests as spoken, each with the connective before it."""
    edges = []
    for cut in sorted(tagged.cuts):
        while cut - 1 in tagged.drops or not tagged.tokens[cut - 1][0].isalnum():
            cut -= 1
        edges.append(cut)
    return [tagged.tokens[start:end] for start, end in pairwise([tagged.first, *edges, len(tagged.tokens)])]


def _untagged(tokens: list[str], context: list[str]) -> Tagged:
    earlier = [*context, TURN_END] if context else []
    return Tagged(earlier + tokens, len(earlier), set(), set(), {})


def unlabelled(messages: Messages, data: Path, count: int, rng: random.Random) -> list[Tagged]:
    """Follow-ups after other openings of their domain, with some words swapped, and real unlabelled text."""
    openings, follow_ups, replies = (defaultdict[str, list[list[str]]](list) for _ in range(3))
    for domain, tagged in zip(messages.domains, messages.written, strict=True):
        first, *rest = _clauses(tagged)
        (replies if tagged.first else openings)[domain].append(first)
        follow_ups[domain] += rest
    swaps = _Swaps([tagged.tokens for tagged in messages.written])
    real = [*messages.unlabelled * 3, *sources.corpus(data, "utehy_chat_noisy"), *sources.casual_sentences()]
    found = [_untagged(TOKEN.findall(text), []) for text in rng.sample(real, min(len(real), count // 8))]
    while len(found) < count:
        domain, choice = rng.choice(messages.domains), rng.random()
        opening = rng.choice(openings[domain])
        if choice < 0.45:
            later = rng.sample(follow_ups[domain], rng.choice([1, 1, 1, 2]))
            tagged = _untagged([token for clause in [opening, *later] for token in clause], [])
        elif choice < 0.6:
            tagged = _untagged(rng.choice(replies[domain]), opening)
        else:
            source = rng.choice(messages.written)
            tagged = _untagged(
                swaps.vary(source.tokens[source.first :], rng), source.tokens[: max(source.first - 1, 0)]
            )
        found.append(roughen(tagged, rng))
    return [tagged for tagged in found if tagged.first < len(tagged.tokens) <= LONGEST]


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

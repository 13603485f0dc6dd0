"""Compose the splitter's training messages from the pieces."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from tachy_models.words import is_word
from tachy_split.sequence import TURN_END, token_texts
from tachy_split.training.noise import roughen
from tachy_split.training.recombining import clause_starts
from tachy_split.training.rules import breaks_a_rule
from tachy_split.training.tagged import Tagged, after_turn, excerpt, followed_by, joined, retokenised
from training import sources
from training.split.pieces import Pieces

BARE_JOINS = 0.3
JOINS_AS_TYPED = 0.3  # the first request keeps its question mark, and the second its capital
WITH_CONTEXT = 0.14  # an earlier message that has nothing to give
CONTEXT_OF_ITS_DOMAIN = 0.4
LONGER_BACKGROUND = 0.35
LONGEST = 150  # tokens
Maker = Callable[[random.Random], Tagged]


class Composer:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._joins = [token_texts(line.replace("_", " ")) for line in sources.own_lines("connectives.txt")]
        self._written = [tagged for tagged in pieces.messages + pieces.rows if not tagged.first]
        self._singles = [tagged for tagged in pieces.messages if tagged.asks and not tagged.cuts and not tagged.first]
        self._turns = list(filter(None, map(_as_two_turns, pieces.rows + pieces.messages)))
        self._singles_of = _by_domain(self._singles)
        self._written_of = _by_domain(self._written)
        self._requests = pieces.queries + [_asking_part(tagged) for tagged in self._singles]
        self._requests_of = _by_domain(self._requests)
        self._shares: dict[Maker, float] = {
            lambda rng: rng.choice(pieces.messages): 24,
            lambda rng: rng.choice(pieces.rows): 23,
            lambda rng: rng.choice(self._turns): 4,
            lambda rng: rng.choice(pieces.commands): 11,
            lambda rng: rng.choice(self._requests): 3,
            self._prose: 4,
            self._with_other_background: 9,
            self._joined_commands: 10,
            self._joined_requests: 7,
            self._joined_messages: 5,
        }

    def labelled(self, rng: random.Random, count: int) -> list[Tagged]:
        makers = rng.choices(list(self._shares), list(self._shares.values()), k=count)
        messages = [self._perhaps_with_context(make(rng), rng) for make in makers]
        return [roughen(tagged, rng) for tagged in messages if len(tagged.tokens) <= LONGEST]

    def _perhaps_with_context(self, tagged: Tagged, rng: random.Random) -> Tagged:
        if tagged.first or rng.random() > WITH_CONTEXT:
            return tagged
        is_near = rng.random() < CONTEXT_OF_ITS_DOMAIN
        earlier = rng.choice(self._written_of.get(tagged.domain, self._written) if is_near else self._written)
        if len(earlier.tokens) > 30:
            earlier = rng.choice(self._requests)
        return after_turn(earlier.tokens, tagged)

    def _prose(self, rng: random.Random) -> Tagged:
        """One question, or remarks that ask for nothing."""
        if rng.random() < 0.4:
            return rng.choice(self._pieces.questions)
        remarks = rng.choices(self._pieces.statements, k=rng.choice([1, 1, 2]))
        return Tagged([token for remark in remarks for token in remark.tokens])

    def _with_other_background(self, rng: random.Random) -> Tagged:
        """One request, between what stood before and after the requests of two other messages."""
        first = rng.choice(self._singles)
        last = rng.choice(self._singles_of[first.domain])
        before = _lead(first)
        if rng.random() < LONGER_BACKGROUND:
            remark = replace(rng.choice(self._pieces.statements), asks=set())
            before = followed_by(before, rng.choice([_lead(last), remark]))
        after = excerpt(last, max(last.asks or ()) + 1, len(last.tokens))
        choice = rng.random()
        if choice < 0.7:
            request = rng.choice(self._requests_of[first.domain])
        elif choice < 0.85:
            request = rng.choice(self._pieces.questions)
        else:
            request = rng.choice(self._requests)
        return followed_by(followed_by(before, request), after)

    def _joined_commands(self, rng: random.Random) -> Tagged:
        return self._joined(lambda: rng.choice(self._pieces.commands), rng)

    def _joined_requests(self, rng: random.Random) -> Tagged:
        domain = rng.choice(self._requests).domain
        pool = self._pieces.questions if rng.random() < 0.1 else self._requests_of[domain]
        return self._joined(lambda: rng.choice(pool), rng)

    def _joined_messages(self, rng: random.Random) -> Tagged:
        domain = rng.choice(self._singles if rng.random() < 0.7 else self._written).domain

        def part() -> Tagged:
            if rng.random() < 0.5:
                return rng.choice(self._requests_of.get(domain, self._requests))
            message = rng.choice(self._written_of[domain])
            if message.asks is None or message.cuts:
                return message
            # What follows a message's asking is mostly its farewell, which would not stand in the middle.
            return excerpt(message, 0, max(message.asks) + 1) if message.asks else part()

        return self._joined(part, rng)

    def _joined(self, part: Callable[[], Tagged], rng: random.Random) -> Tagged:
        message = part()
        for _ in range(rng.choice([1, 1, 2])):
            join = [] if rng.random() < BARE_JOINS else rng.choice(self._joins)
            left = message
            right = part()
            if rng.random() > JOINS_AS_TYPED:
                left = excerpt(left, 0, left.kept()[-1] + 1) if join else left
                right = replace(right, tokens=[right.tokens[0].lower(), *right.tokens[1:]])
            longer = joined(left, join, right)
            if not breaks_a_rule(longer):
                message = longer
        return message


def _by_domain(examples: list[Tagged]) -> dict[str, list[Tagged]]:
    groups = defaultdict(list)
    for tagged in examples:
        groups[tagged.domain].append(tagged)
    return dict(groups)


def _lead(tagged: Tagged) -> Tagged:
    return excerpt(tagged, 0, min(tagged.asks or ()))


def _asking_part(tagged: Tagged) -> Tagged:
    asks = tagged.asks or set()
    return excerpt(tagged, min(asks), max(asks) + 1)


def _as_two_turns(tagged: Tagged) -> Tagged | None:
    """The first request as an earlier turn, where the second leans on it and it leans on nothing."""
    if tagged.first or not tagged.cuts or not tagged.copies or min(tagged.copies)[0] < min(tagged.cuts):
        return None
    edge = clause_starts(tagged)[0]
    start = next(at for at in range(edge, len(tagged.tokens)) if is_word(tagged.tokens[at]))
    parts = [[] if edge <= at < start else [token] for at, token in enumerate(tagged.tokens)]
    parts[edge - 1] = [tagged.tokens[edge - 1], TURN_END]
    turns = retokenised(replace(tagged, first=start, cuts=tagged.cuts - {min(tagged.cuts)}), parts)
    # A source that ended the first request must not take in the end of the turn.
    turns.copies = {slot: (first, last - 1 if last == edge else last) for slot, (first, last) in turns.copies.items()}
    turns.drops = {at for at in turns.drops if at >= turns.first}
    return turns

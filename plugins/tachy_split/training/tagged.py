"""A message with its tags, and the ways to cut and splice such messages without losing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from tachy_models.words import is_word
from tachy_split.closings import closing_start
from tachy_split.sequence import AFTER, TURN_END, without_closing

Source = tuple[int, int]  # a span's first and last token


@dataclass
class Tagged:
    """A token sequence whose message begins at `first`. Every other number is a token's index too."""

    tokens: list[str]
    first: int = 0
    cuts: set[int] = field(default_factory=set)
    drops: set[int] = field(default_factory=set)
    copies: dict[tuple[int, int], Source] = field(default_factory=dict)  # for a token and one of its slots
    asks: set[int] | None = None  # None if nobody has marked them
    is_labelled: bool = True  # if not, only a teacher can tell its tags
    domain: str = ""

    def kept(self) -> list[int]:
        return [at for at in range(self.first, len(self.tokens)) if is_word(self.tokens[at]) and at not in self.drops]


def retokenised(tagged: Tagged, parts: Sequence[Sequence[str]]) -> Tagged:
    """Each token gives way to its part, which may be empty or hold several tokens."""
    starts = [0, *accumulate(map(len, parts))]

    def spread(marked: set[int]) -> set[int]:
        return {new for old in marked for new in range(starts[old], starts[old + 1])}

    copies = {}
    for (at, side), (first, last) in tagged.copies.items():
        if parts[at] and starts[first] < starts[last + 1]:
            place = starts[at + 1] - 1 if side == AFTER else starts[at]
            copies[place, side] = (starts[first], starts[last + 1] - 1)
    return replace(
        tagged,
        tokens=[token for part in parts for token in part],
        first=starts[tagged.first],
        cuts={starts[at] for at in tagged.cuts if starts[at] < starts[-1]},
        drops=spread(tagged.drops),
        copies=copies,
        asks=None if tagged.asks is None else spread(tagged.asks),
    )


def excerpt(tagged: Tagged, start: int, end: int) -> Tagged:
    return retokenised(tagged, [[token] if start <= at < end else [] for at, token in enumerate(tagged.tokens)])


def followed_by(left: Tagged, right: Tagged) -> Tagged:
    """One message after another, with no cut between them. `right` has no context."""
    shift = len(left.tokens)
    copies = {(at + shift, side): (first + shift, last + shift) for (at, side), (first, last) in right.copies.items()}
    asks = None
    if left.asks is not None and right.asks is not None:
        asks = left.asks | {at + shift for at in right.asks}
    return Tagged(
        left.tokens + right.tokens,
        left.first,
        left.cuts | {at + shift for at in right.cuts},
        left.drops | {at + shift for at in right.drops},
        left.copies | copies,
        asks,
        left.is_labelled and right.is_labelled,
        left.domain or right.domain,
    )


def joined(left: Tagged, join: list[str], right: Tagged) -> Tagged:
    """Two messages as separate requests. The words of `join` are dropped."""
    connective = Tagged(join, drops={at for at, token in enumerate(join) if is_word(token)}, asks=set())
    opened = replace(right, cuts=right.cuts | set(right.kept()[:1]))
    return followed_by(followed_by(left, connective), opened)


def after_turn(earlier: list[str], tagged: Tagged) -> Tagged:
    """With an earlier message before it, from which nothing is copied."""
    return followed_by(Tagged([*earlier, TURN_END], len(earlier) + 1, asks=set()), tagged)


def as_the_tagger_reads(tagged: Tagged) -> Tagged | None:
    """Without its closing. None if no word is left."""
    message = tagged.tokens[tagged.first :]
    end = tagged.first + closing_start(message)
    shorter = excerpt(tagged, 0, end) if end < len(tagged.tokens) else replace(tagged)
    kept = shorter.kept()
    if not kept:
        return None
    for (at, _), (first, last) in tagged.copies.items():
        if at >= end > last and max(tagged.cuts, default=0) < end:
            shorter.copies[kept[-1], AFTER] = (first, last)
    shorter.tokens = tagged.tokens[: tagged.first] + without_closing(message)
    return shorter

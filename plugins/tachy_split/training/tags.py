"""Derive a row's tags: the cheapest way to spell its queries by cutting, dropping and copying."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import count, pairwise

from tachy_models.words import fold, is_word, plain_words
from tachy_split.sequence import LONGEST_COPY, SLOTS, TURN_END, read_tokens
from tachy_toolkit.labelled.split_rows import Row

DROP_COST = COPY_COST = 20  # and 1 for each copied word
JOIN_ODDS = 8  # a connective may stand beside a copy this many times as often as alone
Source = tuple[int, int]  # a span's first and last token
Step = tuple[str, int, list[Source]]  # "keep", "cut" or "copy"; the token; where a copy may come from


@dataclass
class Tagged:
    """A token sequence whose message begins at `first`. `copies` maps a token and slot to equally good sources."""

    tokens: list[str]
    first: int
    cuts: set[int] = field(default_factory=set)
    drops: set[int] = field(default_factory=set)
    copies: dict[tuple[int, int], list[Source]] = field(default_factory=dict)
    domain: str = ""


def derive(row: Row) -> Tagged | None:
    """None if the tags cannot express the row. Punctuation has no tags of its own."""
    sequence, first = read_tokens(row["text"], row.get("context", []))
    tokens = [token.text for token in sequence]
    places = [at for at, token in enumerate(tokens) if is_word(token) or token == TURN_END]
    queries = list(map(plain_words, row["queries"]))
    steps = _cheapest([fold(tokens[at]) for at in places], sum(at < first for at in places), queries)
    if steps is None:
        return None
    tagged = Tagged(tokens, first, set(), {at for at in places if at >= first}, {}, row.get("domain", ""))
    waiting: list[list[Source]] = []
    last, opening = None, False
    for action, at, sources in [*steps, ("cut", 0, [])]:
        if action == "copy":
            waiting.append([(places[start], places[end]) for start, end in sources])
            continue
        if action == "keep":
            last = places[at]
            tagged.drops.remove(last)
            tagged.cuts.update([last] if opening else [])
        slots = [slot for slot, side in enumerate(SLOTS) if side == ("before" if action == "keep" else "after")]
        if last is None or len(waiting) > len(slots):
            return None
        tagged.copies.update({(last, slot): sources for slot, sources in zip(slots, waiting, strict=False)})
        waiting, opening = [], action == "cut"
        last = None if opening else last
    return tagged


def _cheapest(words: list[str], first: int, queries: list[list[str]]) -> tuple[Step, ...] | None:
    wanted = [word for query in queries for word in [*query, ""]][:-1]  # "" is a cut

    @cache
    def copies(goal: int) -> list[tuple[int, list[Source]]]:
        starts, found = list(range(len(words))), []
        for size, word in enumerate(wanted[goal : goal + LONGEST_COPY], 1):
            starts = [start for start in starts if words[start + size - 1 : start + size] == [word]]
            if not starts:
                break
            found.append((size, [(start, start + size - 1) for start in starts]))
        return found

    order = count()
    frontier: list[tuple[int, int, int, int, tuple[Step, ...]]] = [(0, 0, first, 0, ())]
    reached = set()
    while frontier:  # Dijkstra's search over (message position, query position)
        cost, _, at, goal, steps = heapq.heappop(frontier)
        if (at, goal) == (len(words), len(wanted)):
            return steps
        if (at, goal) in reached:
            continue
        reached.add((at, goal))
        moves: list[tuple[int, int, int, tuple[Step, ...]]] = []
        if wanted[goal : goal + 1] == [""]:
            moves.append((0, at, goal + 1, (("cut", at, []),)))
        elif at < len(words):
            if wanted[goal : goal + 1] == [words[at]]:
                moves.append((0, at + 1, goal + 1, (("keep", at, []),)))
            moves.append((DROP_COST, at + 1, goal, ()))
        moves += [(COPY_COST + size, at, goal + size, (("copy", at, found),)) for size, found in copies(goal)]
        for extra, next_at, next_goal, step in moves:
            heapq.heappush(frontier, (cost + extra, next(order), next_at, next_goal, steps + step))
    return None


def joins_of(examples: Iterable[Tagged]) -> set[str]:
    """The connectives: phrases that are dropped before a request with nothing in their place."""
    alone, replaced = Counter[str](), Counter[str]()
    for tagged in examples:
        words = [at for at in range(tagged.first, len(tagged.tokens)) if is_word(tagged.tokens[at])]
        kept = [at for at in words if at not in tagged.drops]
        for before, after in pairwise([tagged.first - 1, *kept, len(tagged.tokens)]):
            if phrase := " ".join(fold(tagged.tokens[at]) for at in words if before < at < after):
                opens = after in tagged.cuts or before < tagged.first
                is_filled = (after, 0) in tagged.copies or (before, SLOTS.index("after")) in tagged.copies
                (alone if opens and not is_filled else replaced)[phrase] += 1
    return {phrase for phrase, times in alone.items() if times > 1 and times * JOIN_ODDS > replaced[phrase]}

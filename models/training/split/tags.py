"""Derive a row's tags: the cheapest way to spell its queries by cutting, dropping and copying."""

import heapq
from dataclasses import dataclass
from functools import cache
from itertools import count

from tachy_models.words import TOKEN, fold, is_word
from tachy_split.sequence import LONGEST_COPY, SLOTS, TURN_END, read_tokens
from training.sources import Row

DROP_COST = COPY_COST = 20  # and 1 for each copied word
Source = tuple[int, int]  # a span's first and last token
Step = tuple[str, int, list[Source]]  # "keep", "cut" or "copy"; the token; where a copy may come from


@dataclass
class Tagged:
    """A token sequence whose message begins at `first`. `copies` maps a token and slot to equally good sources."""

    tokens: list[str]
    first: int
    cuts: set[int]
    drops: set[int]
    copies: dict[tuple[int, int], list[Source]]


def derive(row: Row) -> Tagged | None:
    """None if the tags cannot express the row. Punctuation has no tags of its own."""
    sequence, first = read_tokens(row["text"], row.get("context", []))
    tokens = [token.text for token in sequence]
    places = [at for at, token in enumerate(tokens) if is_word(token) or token == TURN_END]
    queries = [[fold(token) for token in TOKEN.findall(query) if is_word(token)] for query in row["queries"]]
    steps = _cheapest([fold(tokens[at]) for at in places], sum(at < first for at in places), queries)
    if steps is None:
        return None
    tagged = Tagged(tokens, first, set(), {at for at in places if at >= first}, {})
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

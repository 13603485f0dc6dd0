"""Derive a row's tags: the cheapest way to spell its queries by cutting, dropping and copying."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count, pairwise
from typing import Literal, NamedTuple

from tachy_models.words import fold, is_word, plain_words
from tachy_split.sequence import AFTER, LONGEST_COPY, TURN_END, context_tokens, read_tokens, token_texts
from tachy_split.training.tagged import Source, Tagged
from tachy_toolkit.labelled.split_rows import Row

DROP_COST = COPY_COST = 20  # and 1 for each copied word
JOIN_ODDS = 8  # a connective may stand beside a copy this many times as often as alone
SHORT_REQUEST = 9  # tokens
CUT_WORD = ""  # stands between two queries


class _Step(NamedTuple):
    action: Literal["keep", "cut", "copy"]
    word: int
    sources: tuple[Source, ...] = ()  # where a copy may come from


class _Move(NamedTuple):
    cost: int
    read: int  # words of the message that are then used up
    spelled: int  # words of the queries that are then written
    steps: tuple[_Step, ...]


def derive(row: Row) -> Tagged | None:
    """None if the tags cannot express the row. Punctuation has no tags of its own."""
    earlier = context_tokens(row.get("context", []))
    sequence = earlier + read_tokens(row["text"])
    tokens = [token.text for token in sequence]
    first = len(earlier)
    places = [at for at, token in enumerate(tokens) if is_word(token) or token == TURN_END]
    words = [fold(tokens[at]) for at in places]
    steps = _cheapest(words, sum(at < first for at in places), list(map(plain_words, row["queries"])))
    if steps is None:
        return None
    tagged = Tagged(tokens, first, drops={at for at in places if at >= first}, domain=row.get("domain", ""))
    message = range(first, len(tokens))
    if "asks" in row:
        tagged.asks = {at for at in message if any(start <= sequence[at].start < end for start, end in row["asks"])}
    elif all(is_all_asking(token_texts(query)) for query in row["queries"]):
        tagged.asks = set(message)
    return tagged if _follow(steps, places, tagged) else None


def is_all_asking(request: list[str]) -> bool:
    """A short request with no pause in it has no room for background."""
    return len(request) <= SHORT_REQUEST and all(map(is_word, request[:-1]))


def _follow(steps: Iterable[_Step], places: list[int], tagged: Tagged) -> bool:
    """Write the steps into `tagged`. It fails if a query keeps no word, or if a word has too few slots."""
    waiting: list[list[Source]] = []  # copies that go beside the next kept word
    last_kept = None
    opens_query = False
    for action, word, sources in [*steps, _Step("cut", 0)]:
        if action == "copy":
            waiting.append([(places[start], places[end]) for start, end in sources])
            continue
        if action == "keep":
            last_kept = places[word]
            tagged.drops.remove(last_kept)
            if opens_query:
                tagged.cuts.add(last_kept)
        sides = range(AFTER) if action == "keep" else [AFTER]
        if last_kept is None or len(waiting) > len(sides):
            return False
        for side, equals in zip(sides, waiting, strict=False):
            tagged.copies[last_kept, side] = _nearest(equals, last_kept)
        waiting = []
        opens_query = action == "cut"
        if opens_query:
            last_kept = None
    return True


def _nearest(sources: list[Source], at: int) -> Source:
    """Of equal sources, the nearest one before a word, or else the first one after it."""
    return max((source for source in sources if source[1] < at), default=sources[0])


def _cheapest(words: list[str], first: int, queries: list[list[str]]) -> tuple[_Step, ...] | None:
    """Dijkstra's search over how much of the message is read, and how much of the queries is spelled."""
    wanted = [word for query in queries for word in [*query, CUT_WORD]][:-1]

    @cache
    def copies(spelled: int) -> list[tuple[int, tuple[Source, ...]]]:
        """For each length, the places that hold so many of the next wanted words."""
        starts = list(range(len(words)))
        found = []
        for size, word in enumerate(wanted[spelled : spelled + LONGEST_COPY], 1):
            starts = [start for start in starts if words[start + size - 1 : start + size] == [word]]
            if not starts:
                break
            found.append((size, tuple((start, start + size - 1) for start in starts)))
        return found

    def moves(read: int, spelled: int) -> Iterator[_Move]:
        next_wanted = wanted[spelled] if spelled < len(wanted) else None
        if next_wanted == CUT_WORD:
            yield _Move(0, read, spelled + 1, (_Step("cut", read),))
        elif read < len(words):
            if next_wanted == words[read]:
                yield _Move(0, read + 1, spelled + 1, (_Step("keep", read),))
            yield _Move(DROP_COST, read + 1, spelled, ())
        for size, sources in copies(spelled):
            yield _Move(COPY_COST + size, read, spelled + size, (_Step("copy", read, sources),))

    order = count()  # among equally cheap ways, the first found wins
    frontier: list[tuple[int, int, int, int, tuple[_Step, ...]]] = [(0, 0, first, 0, ())]
    reached = set()
    while frontier:
        cost, _, read, spelled, steps = heapq.heappop(frontier)
        if (read, spelled) == (len(words), len(wanted)):
            return steps
        if (read, spelled) in reached:
            continue
        reached.add((read, spelled))
        for move in moves(read, spelled):
            heapq.heappush(frontier, (cost + move.cost, next(order), move.read, move.spelled, steps + move.steps))
    return None


def joins_of(examples: Iterable[Tagged]) -> set[str]:
    """The connectives: phrases that are dropped before a request with nothing in their place."""
    alone = Counter[str]()
    replaced = Counter[str]()
    for tagged in examples:
        for before, after in pairwise([tagged.first - 1, *tagged.kept(), len(tagged.tokens)]):
            phrase = " ".join(fold(token) for token in tagged.tokens[before + 1 : after] if is_word(token))
            if not phrase:
                continue
            opens_request = after in tagged.cuts or before < tagged.first
            is_filled = (after, 0) in tagged.copies or (before, AFTER) in tagged.copies
            if opens_request and not is_filled:
                alone[phrase] += 1
            else:
                replaced[phrase] += 1
    return {phrase for phrase, times in alone.items() if times > 1 and times * JOIN_ODDS > replaced[phrase]}

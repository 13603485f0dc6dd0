"""Turn the tagger's scores into cuts, deletions and copies, within limits that it cannot overrule."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import groupby, pairwise

from tachy import Copy, Edit, Part, Span
from tachy_models.words import fold, is_word
from tachy_split import SplitSettings
from tachy_split.copying import Slot, choose_copies
from tachy_split.sequence import CUT, DROP, FIRST_SLOT, SLOTS, Tagging, Token

MOST_QUERIES = 8
NEVER_DROPPED, QUESTION_WORDS = (
    frozenset(files(__package__).joinpath(name).read_text(encoding="utf-8").split())
    for name in ("never_dropped.txt", "question_words.txt")
)
SEPARATORS = frozenset(",;.:-–—&+，；。、")
OPENERS = frozenset("\"'“‘([#@")
SURE_DROP, LATER_CUT, LIKELY_CUT = 0.5, 0.55, 0.1
USUAL_CUT = SplitSettings.min_confidence
LONGEST_JOIN = 8  # words


@dataclass
class Plan:
    """Offsets refer to the corrected message. No parts means that it stays whole."""

    parts: list[Part] = field(default_factory=list)
    deletions: list[Span] = field(default_factory=list)
    copies: list[tuple[int, Copy]] = field(default_factory=list)  # each with the start of the word that it is beside

    def rewrites_within(self, start: int, end: int) -> list[Edit | Copy]:
        """The deletions and copies for one query, in its own offsets."""
        return [
            *(Edit(a - start, b - start, "", "drop") for a, b in self.deletions if start <= a and b <= end),
            *(copy._replace(at=copy.at - start) for word, copy in self.copies if start <= word < end),
        ]


@dataclass
class _Request:
    """`kept` are the words that the tagger keeps; `first` and `last` take in the dropped ones that are its own."""

    kept: list[int]
    copies: dict[Slot, list[Copy]]
    confidence: float
    first: int
    last: int


class Planner:
    """A word is deleted only if it is among the model's `joins`, or if its query gets a copy instead."""

    def __init__(self, joins: Iterable[str], settings: SplitSettings) -> None:
        self._joins, self._settings = frozenset(joins), settings

    def plan(self, tagging: Tagging) -> Plan:
        tokens, first, _, tags, _ = tagging
        words = [at for at in range(first, len(tokens)) if is_word(tokens[at].text)]
        dropped = (tags[:, DROP] >= SURE_DROP).tolist()
        kept = [at for at in words if not (dropped[at] and _may_drop(tagging, tokens[at]))]
        if not kept:
            return Plan()
        requests = list(self._requests(tagging, kept))
        for left, right in pairwise([None, *requests]):
            if right:
                gap = [at for at in words if (left.kept[-1] if left else -1) < at < right.kept[0]]
                self._share_gap(tagging, gap, left, right, may_join=len(requests) > 1)
        requests[-1].last = words[-1]
        plan = Plan()
        for request in requests:
            start = first if request.first == words[0] else _opening(tokens, request.first)
            end = len(tokens) - 1 if request is requests[-1] else _closing(tokens, request.last)
            plan.parts.append(Part(tokens[start].start, tokens[end].end, round(request.confidence, 3)))
            plan.copies += ((tokens[at].start, copy) for (at, _), copies in request.copies.items() for copy in copies)
            plan.deletions += _deletions(tokens, request)
        return plan

    def _requests(self, tagging: Tagging, kept: list[int]) -> Iterator[_Request]:
        """A false split harms a message that was fine, so only the first cut must reach `min_confidence`.

        A cut at a natural break needs less, unless the user asked for more caution than the default.
        Doubt about which of two neighbours opens a query is no doubt about the cut.
        """
        scores = tagging.tags[:, CUT].tolist()
        chances = [0.0, *(sum(scores[before + 1 : at + 1]) for before, at in pairwise(kept))]
        cuts = {0: 1.0, len(kept): 1.0}
        likely = [index for index, chance in enumerate(chances) if chance >= LIKELY_CUT]
        for index in sorted(likely, key=lambda index: -chances[index]):
            around, start = slice(max(index - 1, 0), index + 2), tagging.tokens[kept[index]].start
            needed = self._settings.min_confidence
            if len(cuts) > 2 or (needed <= USUAL_CUT and _is_natural_break(tagging, kept[:index], kept[index:])):
                needed = min(needed, LATER_CUT)
            is_sure = chances[index] and sum(chances[around]) >= needed
            if is_sure and not tagging.text.is_protected(start, start):
                cuts[index], chances[around] = min(chances[index], 1.0), [0.0] * len(chances[around])
        edges = [*sorted(cuts)[:-1][:MOST_QUERIES], len(kept)]
        openings = [kept[edge] for edge in edges[:-1]]
        for start, end in pairwise(edges):
            own, overflows = kept[start:end], end == len(kept) and len(cuts) > len(edges)
            copies, chance = (
                choose_copies(tagging, own, openings) if self._settings.recover and not overflows else ({}, 1.0)
            )
            uncut = math.prod(max(1 - cut, 0) for cut in chances[start:end])
            confidence = chance * cuts[start] * cuts[end] * uncut * (not overflows)
            yield _Request(own, copies, confidence, own[0], own[-1])

    def _share_gap(
        self, tagging: Tagging, gap: list[int], left: _Request | None, right: _Request, *, may_join: bool
    ) -> None:
        """Leave out the connective among the dropped words between two requests, and give each side the rest."""
        start, end = self._connective([fold(tagging.tokens[at].text) for at in gap]) if may_join else (0, 0)
        if left is None:
            end = 0 if start else end
        elif start == end and gap:
            start = end = _divide(tagging, gap, left, right)
        if left and start:
            left.last = gap[start - 1]
        if end < len(gap):
            right.first = gap[end]

    def _connective(self, words: list[str]) -> tuple[int, int]:
        """The longest run of these words that is made of joins."""
        reach = list(range(len(words) + 1))
        for start in reversed(range(len(words))):
            ends = range(start + 1, min(start + LONGEST_JOIN, len(words)) + 1)
            reach[start] = max((reach[end] for end in ends if " ".join(words[start:end]) in self._joins), default=start)
        start = max(range(len(reach)), key=lambda start: reach[start] - start)
        return start, reach[start]


def _is_natural_break(tagging: Tagging, before: list[int], after: list[int]) -> bool:
    """Whether punctuation parts these words, or both sides ask something."""
    tokens = tagging.tokens
    if any(token.text in SEPARATORS or token.text in "?!" for token in tokens[before[-1] + 1 : after[0]]):
        return True
    return all(any(tokens[at].text.lower() in QUESTION_WORDS for at in side) for side in (before, after))


def _may_drop(tagging: Tagging, token: Token) -> bool:
    """Amounts, codes and negations are never dropped."""
    is_plain = token.text.isalpha() and token.text.lower() not in NEVER_DROPPED
    return is_plain and not tagging.text.is_protected(token.start, token.end)


def _divide(tagging: Tagging, gap: list[int], left: _Request, right: _Request) -> int:
    """How many words of a gap without a connective belong to the request on its left."""
    for count, (before, after) in enumerate(pairwise([left.last, *gap, right.first])):
        if after - before > 1:
            return count  # punctuation
    tags = tagging.tags[:, FIRST_SLOT:]
    wants = float(tags[left.last, SLOTS.index("after")]), float(tags[right.first, 0])
    return len(gap) * ((bool(left.copies), wants[0]) > (bool(right.copies), wants[1]))


def _opening(tokens: list[Token], first: int) -> int:
    while _opens(tokens, first - 1):
        first -= 1
    return first


def _closing(tokens: list[Token], last: int) -> int:
    """A request keeps its closing quotes, question marks and emoji."""
    ahead = last + 1
    while not is_word(tokens[ahead].text) and not _opens(tokens, ahead):
        last = last if tokens[ahead].text in SEPARATORS else ahead
        ahead += 1
    return last


def _opens(tokens: list[Token], at: int) -> bool:
    """Whether a quote or bracket belongs to the word after it."""
    token = tokens[at]
    return token.text in OPENERS and token.end == tokens[at + 1].start and tokens[at - 1].end != token.start


def _deletions(tokens: list[Token], request: _Request) -> Iterator[Span]:
    """Dropped words at the edges of a query that has copies, or beside one. Elsewhere nothing replaces them."""
    own, filled = request.kept, {at for at, _ in request.copies}
    extent = range(request.first, request.last + 1) if filled else ()
    for is_dropped, group in groupby(extent, key=lambda at: is_word(tokens[at].text) and at not in own):
        run = list(group)
        if is_dropped and run[0] < own[0]:
            following = next(at for at in range(run[-1] + 1, own[0] + 1) if tokens[at].text not in SEPARATORS)
            yield Span(tokens[run[0]].start, tokens[following].start)
        elif is_dropped and (run[0] > own[-1] or run[-1] + 1 in filled):
            yield Span(tokens[run[0] - 1].end, tokens[run[-1]].end)

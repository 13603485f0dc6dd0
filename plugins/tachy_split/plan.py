"""Turn the tagger's scores into cuts, deletions and copies, within limits that it cannot overrule."""

from dataclasses import dataclass, field
from importlib.resources import files
from itertools import groupby, pairwise

import numpy as np

from tachy import AlignedText, Copy, Edit, Span
from tachy_models.tagger import Scores
from tachy_models.words import is_word
from tachy_split.sequence import CUT, DROP, FIRST_SLOT, LONGEST_COPY, SLOTS, Token

MOST_QUERIES = 8
NEVER_DROPPED = frozenset(files(__package__).joinpath("never_dropped.txt").read_text(encoding="utf-8").split())
SEPARATORS = frozenset(",;.:-–—&+")
OPENERS = frozenset("\"'“‘([#@")
SURE_DROP, SURE_SLOT, SURE_SOURCE = 0.5, 0.4, 0.2
FAINT = 0.1  # below this, a score says nothing


@dataclass
class Plan:
    """Offsets refer to the corrected message. No parts means that it stays whole."""

    parts: list[Span] = field(default_factory=list)
    deletions: list[Span] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)

    def rewrites_within(self, start: int, end: int) -> list[Edit | Copy]:
        """The deletions and copies for one query, in its own offsets."""
        return [
            *(Edit(a - start, b - start, "", "drop") for a, b in self.deletions if start <= a and b <= end),
            *(copy._replace(at=copy.at - start) for copy in self.copies if start <= copy.at <= end),
        ]


class Planner:
    """Plans one message, which begins at token `first`."""

    def __init__(self, tokens: list[Token], first: int, text: AlignedText, tags: Scores, pointers: Scores) -> None:
        self._tokens, self._first, self._text, self._pointers = tokens, first, text, pointers
        self._tags = 1 / (1 + np.exp(-tags.clip(-30, 30)))

    def plan(self, min_confidence: float, *, recover: bool) -> Plan:
        plan = Plan()
        if self._tags[self._first :].max(initial=0) < min(FAINT, min_confidence):
            return plan
        words = [at for at in range(self._first, len(self._tokens)) if is_word(self._tokens[at].text)]
        kept = [at for at in words if not self._is_dropped(at)]
        if not kept:
            return plan
        cuts = self._cuts(kept, min_confidence)
        edges = [0, *cuts[: MOST_QUERIES - 1], len(kept)]
        for number, (start, end) in enumerate(pairwise(edges)):
            is_first, is_last = number == 0, end == len(kept)
            overflows = is_last and len(cuts) >= MOST_QUERIES
            own = kept[start:end]
            copies = self._copies(own) if recover and not overflows else {}
            first, last = self._extent(own, copies, is_first=is_first, is_last=is_last)
            plan.parts.append(Span(self._tokens[first].start, self._tokens[last].end))
            plan.copies += copies.values()
            if copies:
                plan.deletions += self._deletions(first, last, own, {at for at, _ in copies})
        return plan

    def _is_dropped(self, at: int) -> bool:
        """Amounts, codes and negations are never dropped."""
        token = self._tokens[at]
        if self._tags[at, DROP] < SURE_DROP:
            return False
        is_plain = token.text.isalpha() and token.text.lower() not in NEVER_DROPPED
        return is_plain and not self._text.is_protected(token.start, token.end)

    def _cuts(self, kept: list[int], min_confidence: float) -> list[int]:
        """Indices into `kept`. Doubt about which of two neighbours opens a query is no doubt about the cut."""
        totals = self._tags[:, CUT].cumsum()[kept]
        chances = np.diff(totals, prepend=totals[0])
        cuts = []
        for index in np.argsort(-chances, kind="stable").tolist():
            around = slice(max(index - 1, 0), index + 2)
            start = self._tokens[kept[index]].start
            if chances[index] >= FAINT and chances[around].sum() >= min_confidence:
                chances[around] = 0
                if not self._text.is_protected(start, start):
                    cuts.append(index)
        return sorted(cuts)

    def _copies(self, own: list[int]) -> dict[tuple[int, int], Copy]:
        """The sure copies into a query, by token and slot. Only the last word takes one after it."""
        copies: dict[tuple[int, int], Copy] = {}
        said = [self._tokens[at].text.lower() for at in own]
        for index, slot in np.argwhere(self._tags[own, FIRST_SLOT:] >= SURE_SLOT).tolist():
            at, token = own[index], self._tokens[own[index]]
            if (SLOTS[slot] == "after" and at != own[-1]) or self._text.is_protected(token.start, token.start):
                continue
            start, end, chance = self._source(at, slot, own)
            words = [source.text.lower() for source in self._tokens[start : end + 1]]
            if chance >= SURE_SOURCE and not set(words) <= set(said):
                said += words
                source = Span(self._tokens[start].start, self._tokens[end].end)
                confidence = round(float(chance * self._tags[at, FIRST_SLOT + slot]), 3)
                place = token.start if SLOTS[slot] == "before" else token.end
                copies[at, slot] = Copy(place, source, self._tokens[start].turn, confidence)
        return copies

    def _source(self, at: int, slot: int, own: list[int]) -> tuple[int, int, float]:
        """The likeliest span outside the query and within one turn, and the chance that it is about right."""
        scores = self._pointers[2 * slot : 2 * slot + 2, at]
        chances = np.exp(scores - scores.max(1, keepdims=True))
        starts, ends = chances / chances.sum(1, keepdims=True)
        best = (at, at, 0.0)
        for start in np.flatnonzero(starts >= FAINT / 2).tolist():
            opening = self._tokens[start]
            for end in range(start, min(start + LONGEST_COPY, len(self._tokens))):
                token = self._tokens[end]
                if own[0] <= end <= own[-1] or token.turn != opening.turn or not is_word(opening.text):
                    break
                if is_word(token.text) and starts[start] * ends[end] > best[2] and self._is_whole(opening, token):
                    best = (start, end, float(starts[start] * ends[end]))
        return best

    def _is_whole(self, opening: Token, closing: Token) -> bool:
        """A copy never takes part of an amount or a code."""
        cuts_into = self._text.is_protected
        return opening.turn is not None or not (
            cuts_into(opening.start, opening.start) or cuts_into(closing.end, closing.end)
        )

    def _extent(
        self, own: list[int], copies: dict[tuple[int, int], Copy], *, is_first: bool, is_last: bool
    ) -> tuple[int, int]:
        """A query's first and last token: its words, with their quotes, question marks and emoji."""
        tokens, first, last = self._tokens, own[0], own[-1]
        if is_first:
            first = self._first
        while first > self._first and self._opens(first - 1):
            first -= 1
        if is_last:
            return first, len(tokens) - 1
        if any(SLOTS[slot] == "after" for _, slot in copies) and self._is_dropped(last + 1):
            last += 1  # the pointer word that the copy replaces
        ahead = last + 1
        while not is_word(tokens[ahead].text) and not self._opens(ahead):
            last = last if tokens[ahead].text in SEPARATORS else ahead
            ahead += 1
        return first, last

    def _opens(self, at: int) -> bool:
        """Whether a quote or bracket belongs to the word after it."""
        token, tokens = self._tokens[at], self._tokens
        return token.text in OPENERS and token.end == tokens[at + 1].start and tokens[at - 1].end != token.start

    def _deletions(self, first: int, last: int, own: list[int], filled: set[int]) -> list[Span]:
        """Dropped words at the query's edges or beside a copy. Elsewhere nothing replaces them, so they stay."""
        tokens, deletions, kept = self._tokens, [], set(own)
        for dropped, group in groupby(
            range(first, last + 1), key=lambda at: is_word(tokens[at].text) and at not in kept
        ):
            run = list(group)
            if not dropped:
                continue
            if run[0] < own[0]:
                following = next(at for at in range(run[-1] + 1, last + 1) if tokens[at].text not in SEPARATORS)
                deletions.append(Span(tokens[run[0]].start, tokens[following].start))
            elif run[0] > own[-1] or run[-1] + 1 in filled:
                deletions.append(Span(tokens[run[0] - 1].end, tokens[run[-1]].end))
        return deletions

"""Read off the tagger's pointers what a query should copy, and where."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tachy import Copy, Span
from tachy_models.scores import softmax
from tachy_models.words import is_word
from tachy_split.sequence import FIRST_SLOT, LONGEST_COPY, SLOTS, Tagging

FAINT = 0.04  # below this, a chance says nothing
SURE = 0.25  # leaving out a needed phrase harms a query more than an extra one does
Slot = tuple[int, int]  # a token, and which of its slots


class _Vote(NamedTuple):
    slot: Slot
    start: int
    end: int  # the last token
    chance: float


def choose_copies(tagging: Tagging, own: list[int], cuts: list[int]) -> tuple[dict[Slot, list[Copy]], float]:
    """The copies into the query whose words are `own`, and the chance that they are all that it needs.

    Doubt about where a phrase goes, or about its exact edges, is no doubt that it is needed. So
    the votes for overlapping spans add up, wherever in the query they were cast. No span crosses one of the `cuts`.
    """
    tokens = tagging.tokens
    votes = [vote for vote in _votes(tagging, own) if not any(vote.start < cut <= vote.end for cut in cuts)]
    copies: dict[Slot, list[Copy]] = defaultdict(list)
    said, confidence = {tokens[at].text.lower() for at in own}, 1.0
    while votes:
        by_span = defaultdict[tuple[int, int], float](float)
        for vote in votes:
            by_span[vote.start, vote.end] += vote.chance
        start, end = max(by_span, key=by_span.__getitem__)
        by_slot = defaultdict[Slot, float](float)
        for vote in votes:
            if vote.start <= end and start <= vote.end:
                by_slot[vote.slot] += vote.chance
        votes = [vote for vote in votes if vote.start > end or start > vote.end]
        total, words = sum(by_slot.values()), {token.text.lower() for token in tokens[start : end + 1]}
        if total < SURE or words <= said:
            confidence *= max(1 - total, FAINT)
            continue
        at, side = slot = max(by_slot, key=by_slot.__getitem__)
        place = tokens[at].start if SLOTS[side] == "before" else tokens[at].end
        chance = round(min(by_span[start, end], 1.0), 3)
        start, end = _without_repeats(tagging, own, slot, start, end)
        copies[slot].append(Copy(place, Span(tokens[start].start, tokens[end].end), tokens[start].turn, chance))
        said, confidence = said | words, confidence * chance
    return dict(sorted(copies.items())), confidence


def _without_repeats(tagging: Tagging, own: list[int], slot: Slot, start: int, end: int) -> tuple[int, int]:
    """Trim a span's first or last word if it would stand beside itself, as in `số số 123`."""

    def repeats(at: int, neighbours: list[int]) -> bool:
        token = tagging.tokens[at]
        is_free = token.text.isalpha() and (
            token.turn is not None or not tagging.text.is_protected(token.start, token.end)
        )
        return is_free and start < end and [tagging.tokens[n].text.lower() for n in neighbours] == [token.text.lower()]

    gap = own.index(slot[0]) + (SLOTS[slot[1]] == "after")
    start += repeats(start, own[:gap][-1:]) and is_word(tagging.tokens[start + 1].text)
    end -= repeats(end, own[gap:][:1]) and is_word(tagging.tokens[end - 1].text)
    return start, end


def _votes(tagging: Tagging, own: list[int]) -> Iterator[_Vote]:
    """Only a query's last word takes a copy after it."""
    tokens, _, text, tags, pointers = tagging
    chances = zip(product(own, range(len(SLOTS))), tags.take(own, 0)[:, FIRST_SLOT:].ravel().tolist(), strict=True)
    for (at, side), needed in (pair for pair in chances if pair[1] >= FAINT):
        place = tokens[at].start if SLOTS[side] == "before" else tokens[at].end
        if (SLOTS[side] == "after" and at != own[-1]) or text.is_protected(place, place):
            continue
        starts, ends = softmax(pointers()[2 * side : 2 * side + 2, at]).tolist()
        for start in (start for start, chance in enumerate(starts) if chance >= FAINT):
            for end in range(start, min(start + LONGEST_COPY, len(tokens))):
                if ends[end] >= FAINT and _may_copy(tagging, start, end, own):
                    yield _Vote((at, side), start, end, needed * starts[start] * ends[end])


def _may_copy(tagging: Tagging, start: int, end: int, own: list[int]) -> bool:
    """A source lies outside the query, within one turn, and takes no part of an amount or a code without the rest."""
    first, last, is_inside = tagging.tokens[start], tagging.tokens[end], tagging.text.is_protected
    if (start <= own[-1] and own[0] <= end) or first.turn != last.turn or not is_word(first.text):
        return False
    cuts_into = first.turn is None and (is_inside(first.start, first.start) or is_inside(last.end, last.end))
    return is_word(last.text) and not cuts_into

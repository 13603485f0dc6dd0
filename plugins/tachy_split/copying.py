"""Read off the tagger's pointers what a request should copy, and where."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tachy import Copy, Span
from tachy_models.language import NEGATIONS
from tachy_models.scores import softmax
from tachy_models.words import is_word
from tachy_split.boundaries import FAINT, Candidates
from tachy_split.language import LANGUAGE, any_of, entries, plain, spaced
from tachy_split.quantities import quantity_kinds
from tachy_split.readings import Weights
from tachy_split.sequence import AFTER, ASKS, FIRST_SLOT, LONGEST_COPY

LONGEST_FRAGMENT = 12  # words; a longer request that points at nothing earlier stands alone
LONGEST_REPEAT = 3  # words
_LEANING = re.compile(any_of(LANGUAGE["context"]["pointers"], LANGUAGE["context"]["ellipses"]))
_ABOUT_THE_BUSINESS = re.compile(any_of(LANGUAGE["context"]["about_the_business"]))
_PLACES = entries(LANGUAGE["context"]["places"])
_HEADINGS = entries(LANGUAGE["context"]["headings"])
_NAMING_KINDS = {"account", "code"}


class Slot(NamedTuple):
    token: int
    side: int  # an index into SLOTS


class Source(NamedTuple):
    first: int
    last: int

    def overlaps(self, other: "Source") -> bool:
        return self.first <= other.last and other.first <= self.last


class Proposal(NamedTuple):
    """Words that a request may need, and the tagger's chance that it does."""

    slot: Slot
    source: Source
    chance: float


class Completion(NamedTuple):
    copies: dict[Slot, list[Copy]]
    confidence: float  # that the request needs these copies and no others


class Copier:
    """Completes the request whose kept words are `own`. No source crosses one of the message's `cuts`."""

    def __init__(self, candidates: Candidates, own: list[int], cuts: list[int]) -> None:
        self._tagging = candidates.tagging
        self._wholes = candidates.wholes
        self._own = own
        self._cuts = cuts

    def complete(self, weights: Weights) -> Completion:
        """Make each copy that is likelier needed than not."""
        copies: dict[Slot, list[Copy]] = defaultdict(list)
        confidence = 1.0
        for slot, source, raw_chance in self.proposals():
            turn = self._tagging.tokens[source.first].turn
            chance = weights.copy_chance(raw_chance, is_from_context=turn is not None)
            confidence = min(confidence, max(chance, 1 - chance))
            if chance >= 0.5:
                copies[slot].append(Copy(self._place(slot), self._span(slot, source), turn, round(chance, 3)))
        return Completion(dict(sorted(copies.items())), confidence)

    def proposals(self) -> Iterator[Proposal]:
        """The likeliest first. None repeats what the request has, or what an earlier proposal brings.

        Doubt about where a phrase goes, or about its exact edges, is no doubt that it is needed. So
        the votes for overlapping sources add up, wherever in the request they were cast.
        """
        votes = list(self._votes())
        if not votes:
            return
        own_texts = self._tagging.texts(self._own[0], self._own[-1] + 1)
        said = set(map(plain, own_texts))
        kinds = quantity_kinds(own_texts)
        while True:
            votes = [vote for vote in votes if not self._kinds_in(vote.source) & kinds]
            if not votes:
                return
            proposal = _likeliest(votes)
            votes = [vote for vote in votes if not vote.source.overlaps(proposal.source)]
            words = set(map(plain, self._tagging.texts(proposal.source.first, proposal.source.last + 1)))
            if not words <= said:
                said |= words
                kinds |= self._kinds_in(proposal.source)
                yield proposal

    def _kinds_in(self, source: Source) -> set[str]:
        return quantity_kinds(self._tagging.texts(source.first, source.last + 1))

    def _votes(self) -> Iterator[Proposal]:
        for slot, needed in self._open_slots():
            scores = self._tagging.pointers()[2 * slot.side : 2 * slot.side + 2, slot.token]
            firsts, lasts = softmax(scores).tolist()
            wants_place = self._follows_place_word(slot)
            for first, first_chance in enumerate(firsts):
                if first_chance < FAINT:
                    continue
                for last in range(first, min(first + LONGEST_COPY, len(lasts))):
                    if lasts[last] < FAINT:
                        continue
                    source = self._destination(Source(first, last)) if wants_place else Source(first, last)
                    if self._may_copy(source):
                        yield Proposal(slot, source, needed * first_chance * lasts[last])

    def _follows_place_word(self, slot: Slot) -> bool:
        gap = self._gap(slot)
        return gap > 0 and plain(self._tagging.tokens[self._own[gap - 1]].text) in _PLACES

    def _destination(self, source: Source) -> Source:
        """`Huế`, of `vé tàu đi Huế`. A heading counts only before a name."""
        tokens = self._tagging.tokens
        for at in reversed(range(source.first, source.last)):
            if plain(tokens[at].text) in _HEADINGS and (at == source.first or self._names_place(at + 1)):
                return Source(at + 1, source.last)
        return source

    def _names_place(self, at: int) -> bool:
        """In a message without capitals, any word may."""
        return self._tagging.tokens[at].text.istitle() or self._tagging.text[1:].islower()

    def _gap(self, slot: Slot) -> int:
        """How many of the request's own words stand before the slot."""
        return self._own.index(slot.token) + (1 if slot.side == AFTER else 0)

    def _open_slots(self) -> Iterator[tuple[Slot, float]]:
        """Each slot that may need a copy, with its chance. Only a request's last word takes a copy after it."""
        chances = self._tagging.tags[self._own, FIRST_SLOT:ASKS]
        for row, side in zip(*(chances >= FAINT).nonzero(), strict=True):
            slot = Slot(self._own[row], int(side))
            if slot.side == AFTER and slot.token != self._own[-1]:
                continue
            if self._wholes.admits_copy(slot.token, is_after=slot.side == AFTER):
                yield slot, float(chances[row, side])

    def _may_copy(self, source: Source) -> bool:
        """A source is whole words of one other request or turn, and leaves no negation or half a code behind."""
        first = self._tagging.tokens[source.first]
        last = self._tagging.tokens[source.last]
        if first.turn != last.turn or not is_word(first.text) or not is_word(last.text):
            return False
        if source.overlaps(Source(self._own[0], self._own[-1])):
            return False
        if any(source.first < cut <= source.last for cut in self._cuts):
            return False
        if source.first not in (0, *self._cuts) and plain(self._tagging.tokens[source.first - 1].text) in NEGATIONS:
            return False
        if first.turn is not None:
            return self._needs_context()
        return not self._tagging.is_protected(first.start, first.start) and not self._tagging.is_protected(
            last.end, last.end
        )

    def _needs_context(self) -> bool:
        """It does if it points at something earlier, or if it is a fragment that names nothing itself."""
        start = self._own[0] if self._own[0] in self._cuts else self._tagging.first
        end = min((cut for cut in self._cuts if cut > self._own[-1]), default=len(self._tagging.tokens))
        texts = self._tagging.texts(start, end)
        words = spaced(texts)
        if _LEANING.search(words):
            return True
        names_its_subject = _ABOUT_THE_BUSINESS.search(words) or quantity_kinds(texts) & _NAMING_KINDS
        return len(self._own) <= LONGEST_FRAGMENT and not names_its_subject

    def _place(self, slot: Slot) -> int:
        token = self._tagging.tokens[slot.token]
        return token.end if slot.side == AFTER else token.start

    def _span(self, slot: Slot, source: Source) -> Span:
        """Without the first or last words that would stand beside themselves, as in `số số 123`."""
        first, last = source
        gap = self._gap(slot)
        for size in range(min(LONGEST_REPEAT, last - first), 0, -1):
            if self._repeats(range(first, first + size), self._own[:gap][-size:], rest=first + size):
                first += size
                break
        for size in range(min(LONGEST_REPEAT, last - first), 0, -1):
            if self._repeats(range(last - size + 1, last + 1), self._own[gap : gap + size], rest=last - size):
                last -= size
                break
        return Span(self._tagging.tokens[first].start, self._tagging.tokens[last].end)

    def _repeats(self, edge: range, neighbours: list[int], rest: int) -> bool:
        """Whether the edge of a source can be left out, since the neighbours say the same. `rest` would be its edge."""
        tokens = self._tagging.tokens
        start = tokens[edge[0]]
        if start.turn is None and self._tagging.is_protected(start.start, tokens[edge[-1]].end):
            return False
        words = [plain(tokens[at].text) for at in edge]
        is_same = words == [plain(tokens[at].text) for at in neighbours]
        return is_same and all(map(str.isalpha, words)) and is_word(tokens[rest].text)


def _likeliest(votes: list[Proposal]) -> Proposal:
    by_source: dict[Source, float] = defaultdict(float)
    for vote in votes:
        by_source[vote.source] += vote.chance
    source = max(by_source, key=by_source.__getitem__)
    by_slot: dict[Slot, float] = defaultdict(float)
    for vote in votes:
        if vote.source.overlaps(source):
            by_slot[vote.slot] += vote.chance
    return Proposal(max(by_slot, key=by_slot.__getitem__), source, sum(by_slot.values()))

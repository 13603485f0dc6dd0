"""Choose between a message as it stands and its likeliest split."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from tachy import Copy, Edit, Part, Span
from tachy_split.boundaries import Boundary, Candidates
from tachy_split.copying import Completion, Copier
from tachy_split.extents import Extents, Request, deletions, span_of
from tachy_split.readings import Readings, Weights
from tachy_split.sequence import Tagging
from tachy_split.settings import SplitSettings

MOST_QUERIES = 8
DROPPED = "drop"  # the kind of edit that deletes words which a copy replaces
NO_COPIES = Completion({}, 1.0)


@dataclass
class Plan:
    """Offsets refer to the corrected message. No parts means that it stays whole."""

    parts: list[Part] = field(default_factory=list)
    deletions: list[Span] = field(default_factory=list)
    copies: list[tuple[int, Copy]] = field(default_factory=list)  # each with the start of the word that it is beside

    def rewrites_within(self, start: int, end: int) -> list[Edit | Copy]:
        """The deletions and copies for one query, in its own offsets."""
        rewrites: list[Edit | Copy] = []
        for span in self.deletions:
            if start <= span.start and span.end <= end:
                rewrites.append(Edit(span.start - start, span.end - start, "", DROPPED))
        for word_start, copy in self.copies:
            if start <= word_start < end:
                rewrites.append(copy._replace(at=copy.at - start))
        return rewrites


def untouched(text: str, confidence: float) -> Plan:
    return Plan([Part(0, len(text), round(confidence, 3))])


class Planner:
    def __init__(self, joins: Iterable[str], settings: SplitSettings) -> None:
        self._extents = Extents(joins)
        self._settings = settings

    def plan(self, tagging: Tagging, weights: Weights) -> Plan:
        """A message is cut or completed only if every query that results reaches `min_confidence`."""
        candidates = Candidates(tagging)
        if not candidates.kept:
            return Plan()
        readings, cuts = allowed_readings(candidates, weights)
        requests = self._cut(candidates, readings, cuts) if cuts else []
        if requests:
            return self._written_out(candidates, requests)
        whole = self._request(candidates, candidates.kept, [], readings.whole, weights)
        if whole.completion.copies and whole.confidence >= self._settings.min_confidence:
            return self._written_out(candidates, [whole])
        return untouched(tagging.text, whole.confidence)

    def _cut(self, candidates: Candidates, readings: Readings, cuts: list[Boundary]) -> list[Request]:
        """No requests, if one of them is in doubt."""
        openings = [cut.after for cut in cuts]
        requests: list[Request] = []
        for opening, closing in pairwise([None, *cuts, None]):
            own = [at for at in candidates.kept if opening is None or at >= opening.after]
            if closing and len(requests) == MOST_QUERIES - 1:
                return [*requests, Request(own, NO_COPIES, 0.0, own[0], own[-1])]
            if closing:
                own = [at for at in own if at <= closing.before]
            chance = readings.confidence(opening, closing)
            if chance < self._settings.min_confidence:
                return []
            requests.append(self._request(candidates, own, openings, chance, readings.weights))
            if requests[-1].confidence < self._settings.min_confidence:
                return []
        return requests

    def _request(
        self, candidates: Candidates, own: list[int], openings: list[int], chance: float, weights: Weights
    ) -> Request:
        completion = NO_COPIES
        if self._settings.recover:
            completion = Copier(candidates, own, openings).complete(weights)
        return Request(own, completion, min(chance, completion.confidence), own[0], own[-1])

    def _written_out(self, candidates: Candidates, requests: list[Request]) -> Plan:
        tagging = candidates.tagging
        words = candidates.words
        self._extents.share_gaps(tagging, words, requests)
        plan = Plan()
        for request in requests:
            plan.parts.append(Part(*span_of(tagging, words, request), round(request.confidence, 3)))
            plan.deletions += deletions(tagging, request)
            for slot, copies in request.completion.copies.items():
                plan.copies += [(tagging.tokens[slot.token].start, copy) for copy in copies]
        return plan


def allowed_readings(candidates: Candidates, weights: Weights) -> tuple[Readings, list[Boundary]]:
    """The readings, and the cuts of the likeliest split, once no cut of it parts a word from what that governs."""
    boundaries = candidates.boundaries()
    while boundaries:
        readings = Readings(boundaries, weights)
        cuts = readings.likeliest_cuts()
        forbidden = [cut for index, cut in enumerate(cuts) if not candidates.may_cut(cuts, index)]
        if not forbidden:
            return readings, cuts
        boundaries.remove(forbidden[0])
    return Readings([], weights), []

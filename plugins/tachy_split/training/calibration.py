"""Fit the weights that turn a tagger's chances into confidences, on rows that it has not seen."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scipy.optimize import minimize

from tachy import Message
from tachy_split.boundaries import FAINT, Boundary, Candidates
from tachy_split.copying import Copier, Source
from tachy_split.plan import allowed_readings
from tachy_split.readings import UNCALIBRATED, Readings, Weights
from tachy_split.splitter import Splitter
from tachy_split.training.tagged import Tagged, as_the_tagger_reads
from tachy_split.training.tags import derive
from tachy_toolkit.labelled.split_rows import Row

SHARE_OF_SEVERAL = 0.08  # of real messages hold several requests
SLACK = 3  # tokens by which a cut may miss its mark
PULL = 1.0  # towards the uncalibrated weights, which stand when there are few rows


class _Cuts(NamedTuple):
    boundaries: Sequence[Boundary]
    right: list[Boundary]
    weight: float


class _Copy(NamedTuple):
    chance: float
    is_from_context: bool
    is_right: bool


def calibrated(splitter: Splitter, rows: Sequence[Row]) -> Weights:
    """The weights under which the rows' own cuts and copies are likeliest, at the real mix of messages."""
    several = sum(len(row["queries"]) > 1 for row in rows)
    weight_of_several = SHARE_OF_SEVERAL * len(rows) / max(several, 1)
    weight_of_single = (1 - SHARE_OF_SEVERAL) * len(rows) / max(len(rows) - several, 1)
    cuts: list[_Cuts] = []
    copies: list[_Copy] = []
    messages = [Message(row["text"], context=row.get("context", ())) for row in rows]
    for number, tagging in splitter.taggings(messages, FAINT):
        derived = derive(rows[number])
        gold = derived and as_the_tagger_reads(derived)
        if not gold:
            continue
        candidates = Candidates(tagging)
        boundaries = allowed_readings(candidates, UNCALIBRATED)[0].boundaries
        if boundaries:
            weight = weight_of_several if gold.cuts else weight_of_single
            cuts.append(_Cuts(boundaries, _nearest(boundaries, gold), weight))
        copies += _copies(candidates, gold)
    start = UNCALIBRATED[: Weights._fields.index("plain_join")]
    fitted = minimize(lambda values: _loss(Weights(*values), cuts, copies), start, method="L-BFGS-B")
    return Weights(*(round(float(value), 3) for value in fitted.x))


def _nearest(boundaries: Sequence[Boundary], gold: Tagged) -> list[Boundary]:
    right = []
    for cut in gold.cuts:
        distances = {boundary: max(boundary.before - cut, cut - boundary.after, 0) for boundary in boundaries}
        nearest = min(distances, key=distances.__getitem__)
        if distances[nearest] <= SLACK:
            right.append(nearest)
    return right


def _copies(candidates: Candidates, gold: Tagged) -> Iterator[_Copy]:
    """What would be proposed for each of the true requests. A copy is right if it brings some of the right words."""
    cuts = sorted(gold.cuts)
    for start, end in zip([gold.first, *cuts], [*cuts, len(gold.tokens)], strict=True):
        own = [at for at in candidates.kept if start <= at < end]
        wanted = [Source(*source) for (at, _), source in gold.copies.items() if start <= at < end]
        if not own:
            continue
        for _, source, chance in Copier(candidates, own, cuts).proposals():
            yield _Copy(chance, source.first < gold.first, any(map(source.overlaps, wanted)))


def _loss(weights: Weights, cuts: list[_Cuts], copies: list[_Copy]) -> float:
    loss = PULL * sum((value - usual) ** 2 for value, usual in zip(weights, UNCALIBRATED, strict=True))
    for boundaries, right, weight in cuts:
        loss += weight * _surprise(Readings(boundaries, weights).chance_of_reading(right))
    for raw_chance, is_from_context, is_right in copies:
        chance = weights.copy_chance(raw_chance, is_from_context=is_from_context)
        loss += _surprise(chance if is_right else 1 - chance)
    return loss


def _surprise(chance: float) -> float:
    return -math.log(max(chance, 1e-9))

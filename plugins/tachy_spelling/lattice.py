"""Weigh every reading of every word in context, for many sentences at once.

All sentences lie end to end in flat arrays. Bigrams first cut each word's readings down to a few;
a forward-backward pass over trigrams then gives those their probabilities. The pass runs a fixed
number of steps at all positions in parallel, so time is linear and there is no loop over words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import BOUNDARY
from tachy_spelling.ngrams import Floats, Ids, Ngrams
from tachy_spelling.readings import ROW, Reader, Readings
from tachy_spelling.styles import LOG_SHARES

WIDTH = 6  # readings for each word that reach the trigrams
# Shares of a word's best score that a reading needs: to be looked at, to inform its neighbours, to survive.
PLAUSIBLE, ANCHOR, BEAM = 3e-7, 0.01, 5e-4
STEPS = 5
ENGLISH = 0.5


@dataclass
class Lattice:
    """The surviving readings, ordered by position. Each position's first is the word as typed."""

    rows: NDArray[np.void]
    position: Ids
    starts: Ids  # each position's first reading, and the total at the end
    weight: Floats  # P(typed | reading)
    probability: Floats
    styles: Floats  # for each position, the probability of each style
    is_name: Sequence[bool]  # for each position
    sentence_starts: Ids  # the position of each sentence's first word

    def best(self, *, other: bool = False) -> Ids:
        """Each position's likeliest reading. With `other`, it is the word as typed only where there is no other."""
        order = -self.probability
        if other:
            order[self.starts[:-1]] = 1
        return np.lexsort((order, self.position))[self.starts[:-1]]


def decode(sentences: Sequence[Sequence[Readings]], reader: Reader) -> Lattice:
    boundary = reader.read("\n")
    units = [boundary, boundary]
    for sentence in sentences:
        units += sentence
        units.append(boundary)
    units.append(boundary)
    lengths = np.array([len(sentence) + 1 for sentence in sentences])
    sentence_starts = 2 + lengths.cumsum() - lengths
    packed, counts, evidence, _, _, is_name = zip(*units, strict=True)
    rows = np.frombuffer(b"".join(packed), ROW)
    position = np.repeat(np.arange(len(units)), counts)

    styles = _styles(np.frombuffer(b"".join(evidence)).reshape(len(units), -1), sentence_starts)
    rates = np.einsum("ps,sc->pc", styles[:, :-1], reader.rates)  # `@` would wake BLAS threads, which then spin
    rates[styles[:, -1] > ENGLISH, 2:] = 0
    rates[:, :2] += 1e-9  # leaving a word alone is always possible
    cell = position * rates.shape[1]
    other = rows["other_chance"] * rates.take(cell + rows["other_source"])
    weight = rows["chance"] * rates.take(cell + rows["source"]) + other

    kept = _shortlist(rows, position, weight, reader.ngrams)
    rows, position, weight = rows[kept], position[kept], weight[kept]
    rows["source"] = np.where(2 * other[kept] > weight, rows["other_source"], rows["source"])  # the likelier one
    starts = _starts(position)
    if len(rows) > len(units):
        probability = _posteriors(rows, position, starts, weight, reader.ngrams)
    else:
        probability = np.ones(len(rows))
    return Lattice(rows, position, starts, weight, probability, styles, is_name, sentence_starts)


def _styles(evidence: Floats, sentence_starts: Ids) -> Floats:
    """Each position's style, judged by the other words of its sentence. Only English counts the word itself."""
    firsts = np.append(0, sentence_starts[1:])
    totals = np.repeat(np.add.reduceat(evidence, firsts), np.diff(firsts, append=len(evidence)), axis=0) + LOG_SHARES
    everything = _softmax(totals)
    others = _softmax((totals - evidence)[:, :-1])
    return np.hstack([others, everything[:, -1:]])


def _softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(1, keepdims=True))
    shares: Floats = raised / raised.sum(1, keepdims=True)
    return shares


def _starts(position: Ids) -> Ids:
    return position.searchsorted(np.arange(position[-1] + 2))


def _pair_up(wanted: Ids, starts: Ids) -> tuple[Ids, Ids]:
    """Pair each item with every reading at its `wanted` position. Positions off either end have none."""
    first = starts.take(wanted, mode="clip")
    counts = starts.take(wanted + 1, mode="clip") - first
    items = np.repeat(np.arange(len(wanted)), counts)
    return items, np.arange(len(items)) + (first + counts - counts.cumsum()).take(items)


def _relative(score: Floats, position: Ids, starts: Ids) -> Floats:
    relative: Floats = score / np.maximum.reduceat(score, starts[:-1]).take(position)
    return relative


def _ids(rows: NDArray[Any], field: str) -> Ids:
    ids: Ids = rows[field].astype(np.int64)
    return ids


def _shortlist(rows: NDArray[np.void], position: Ids, weight: Floats, ngrams: Ngrams) -> Ids:
    """The readings that fit best beside their neighbours' likelier readings."""
    head, tail, starts = _ids(rows, "head"), _ids(rows, "tail"), _starts(position)
    prior = _relative(weight * ngrams.unigram.take(head), position, starts)
    as_typed = np.zeros(len(rows), dtype=bool)
    as_typed[starts[:-1]] = True
    live = np.flatnonzero((prior > PLAUSIBLE) | as_typed)
    head, tail, position, prior, score = head[live], tail[live], position[live], prior[live], weight[live]
    starts, anchors = _starts(position), np.flatnonzero(prior > ANCHOR)

    anchor, reading = _pair_up(position[anchors] + 1, starts)
    fit = prior[anchors].take(anchor) * ngrams.bigram(tail[anchors].take(anchor), head.take(reading))
    score = score * (np.bincount(reading, fit, len(live)) + 1e-30)
    anchor, reading = _pair_up(position[anchors] - 1, starts)
    lift = (prior[anchors] / ngrams.unigram[head[anchors]]).take(anchor)
    score *= (
        np.bincount(reading, lift * ngrams.bigram(tail.take(reading), head[anchors].take(anchor)), len(live)) + 1e-30
    )

    score = _relative(score, position, starts).round(10)  # as in `_posteriors`
    score[starts[:-1]] = 2  # the word as typed always stays, and stays first
    strong = np.flatnonzero(score > BEAM)
    strong = strong[np.lexsort((-score[strong], position[strong]))]
    rank = np.arange(len(strong)) - position[strong].searchsorted(position[strong])
    return live[strong[rank < WIDTH]]


def histories(before: Ids, tail: Ids, before_tail: Ids) -> Ids:
    """The word before `tail`: inside its own phrase, else `before`, but never across a sentence boundary."""
    return np.where(before_tail >= 0, before_tail, np.where(tail == BOUNDARY, BOUNDARY, before))


def _posteriors(rows: NDArray[np.void], position: Ids, starts: Ids, weight: Floats, ngrams: Ngrams) -> Floats:
    head, tail, before_tail = (_ids(rows, field) for field in ("head", "tail", "before_tail"))
    unigram = ngrams.unigram.take(head)
    # Scaling each position keeps long products within range and changes no probability.
    weight = _relative(weight * unigram, position, starts) / unigram
    first, second = _pair_up(position + 1, starts)  # a state is two neighbouring readings
    source, third = _pair_up(position.take(second) + 1, starts)
    middle = second.take(source)
    target = first.searchsorted(middle) + third - starts.take(position.take(third))
    history = histories(tail.take(first), tail.take(second), before_tail.take(second)).take(source)
    step = ngrams.trigram(history, tail.take(middle), head.take(third))[0] * weight.take(third)

    forward: NDArray[Any] = np.ones(len(first))
    backward = forward
    for _ in range(STEPS):
        forward = np.bincount(target, forward.take(source) * step, len(first))
        backward = np.bincount(source, backward.take(target) * step, len(first))
        forward[0] = backward[-1] = 1
    mass = np.bincount(second, forward * backward, len(rows)) + 1e-300
    probability: Floats = mass / np.add.reduceat(mass, starts[:-1]).take(position)
    return probability.round(10)  # the last digits depend on the batch, and would break ties differently

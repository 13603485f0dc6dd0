"""Weigh every reading of every word in context, for many sentences at once.

All sentences lie end to end in flat arrays. Bigrams first cut each word's readings down to a few;
a forward-backward pass over trigrams then gives those their probabilities. The pass runs a fixed
number of steps at all positions in parallel, so time is linear and there is no loop over words.

For one message, the time goes into calling numpy and not into the sums. Hence array methods, as in
`a.repeat(n)`, which cost a fraction of the functions with the same names.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from tachy_models.scores import softmax
from tachy_spelling.lexicon import BOUNDARY
from tachy_spelling.ngrams import Floats, Ids, Ngrams
from tachy_spelling.readings import ROW, Reader, Readings, Rows
from tachy_spelling.styles import LOG_SHARES, Source

WIDTH = 6  # readings for each word that reach the trigrams
# Shares of a word's best score that a reading needs: to be looked at, to inform its neighbours, to survive.
PLAUSIBLE, ANCHOR, BEAM = 3e-6, 0.01, 5e-4
STEPS = 5
ENGLISH = 0.5
DIGITS = 9  # later ones depend on the batch, and would break ties differently


@dataclass
class Lattice:
    """The surviving readings, ordered by position. Each position's first is the word as typed."""

    rows: Rows
    position: Ids
    starts: Ids  # each position's first reading, and the total at the end
    weight: Floats  # P(typed | reading)
    probability: Floats
    styles: Floats  # for each position, the probability of each style but English
    english: Floats  # for each position
    is_name: Sequence[bool]  # for each position
    sentence_starts: Sequence[int]  # the position of each sentence's first word

    def best(self, *, other: bool = False) -> Ids:
        """Each position's likeliest reading. With `other`, it is the word as typed only where there is no other."""
        score, firsts = self.probability.round(DIGITS), self.starts[:-1]
        if other:
            score[firsts] = -1
        return _best_first(score, self.position).take(firsts)

    def doubts(self) -> Floats:
        """For each position, the chance that it is not as typed."""
        return 1 - self.probability.take(self.starts[:-1])

    def locate(self, position: int) -> tuple[int, int]:
        """The sentence that a position is in, and its place there."""
        sentence = bisect_right(self.sentence_starts, position) - 1
        return sentence, position - self.sentence_starts[sentence]


def decode(sentences: Sequence[Sequence[Readings]], reader: Reader) -> Lattice | None:
    """None if no word has a second reading that fits."""
    boundary = reader.boundary
    units, sentence_starts = [boundary, boundary], []
    for sentence in sentences:
        sentence_starts.append(len(units))
        units += sentence
        units.append(boundary)
    units.append(boundary)
    packed, counts, evidence, _, _, is_name = zip(*units, strict=True)
    rows, firsts = np.frombuffer(b"".join(packed), ROW), np.array([0, *accumulate(counts[:-1])])
    position = np.arange(len(units)).repeat(counts)

    styles, english = _styles(np.frombuffer(b"".join(evidence)).reshape(len(units), -1), sentence_starts)
    rates = np.einsum("ps,sc->pc", styles, reader.rates)  # `@` would wake BLAS threads, which then spin
    rates[english > ENGLISH, Source.KEPT + 1 :] = 0
    cell = position * rates.shape[1]
    other = rates.take(cell + rows["other_source"]) * rows["other_chance"]
    weight = rates.take(cell + rows["source"]) * rows["chance"] + other

    kept = _shortlist(rows, position, firsts, weight, reader.ngrams)
    if len(kept) == len(units):
        return None
    rows, position, weight = rows.take(kept), position.take(kept), weight.take(kept)
    np.copyto(rows["source"], rows["other_source"], where=2 * other.take(kept) > weight)  # the likelier one
    starts = position.searchsorted(np.arange(len(units) + 1))
    probability = _posteriors(rows, position, starts, weight, reader.ngrams)
    return Lattice(rows, position, starts, weight, probability, styles, english, is_name, sentence_starts)


def _styles(evidence: Floats, sentence_starts: list[int]) -> tuple[Floats, Floats]:
    """Each position's style, judged by the other words of its sentence, and the chance that all of that is English."""
    edges = np.array([0, *sentence_starts[1:], len(evidence)])
    totals = (np.add.reduceat(evidence, edges[:-1]) + LOG_SHARES).repeat(edges[1:] - edges[:-1], 0)
    return softmax((totals - evidence)[:, :-1]), softmax(totals)[:, -1]


def _pair_up(first: Ids, end: Ids) -> tuple[Ids, Ids]:
    """Pair each item with every reading from its `first` up to its `end`."""
    counts = end - first
    items = np.arange(len(first)).repeat(counts)
    return items, np.arange(len(items)) + (end - counts.cumsum()).take(items)


def _relative(score: Floats, position: Ids, firsts: Ids) -> Floats:
    relative: Floats = score / np.maximum.reduceat(score, firsts).take(position)
    return relative


def _best_first(score: Floats, position: Ids) -> Ids:
    """The order by position, and then by falling score, which lies between -1 and 2."""
    return (4 * position - score).argsort(kind="stable")


def _shortlist(rows: Rows, position: Ids, firsts: Ids, weight: Floats, ngrams: Ngrams) -> Ids:
    """The readings that fit best beside their neighbours' likelier readings."""
    prior = _relative(weight * ngrams.unigram.take(rows["head"]), position, firsts)
    is_live = prior > PLAUSIBLE
    is_live[firsts] = True
    (live,) = is_live.nonzero()
    rows, position, prior, starts = rows.take(live), position.take(live), prior.take(live), live.searchsorted(firsts)
    head, tail = rows["head"].astype(np.int64), rows["tail"].astype(np.int64)

    # The padding at either end has one reading, and is no anchor.
    anchors = (prior[1:-1] > ANCHOR).nonzero()[0] + 1
    at, trust, anchor_head = position.take(anchors), prior.take(anchors), head.take(anchors)
    anchor, reading = _pair_up(starts.take(at + 1), position.searchsorted(at + 2))
    fit = ngrams.bigram(tail.take(anchors).take(anchor), head.take(reading)) * trust.take(anchor)
    score = weight.take(live) * (np.bincount(reading, fit, len(live)) + 1e-30)
    anchor, reading = _pair_up(starts.take(at - 1), starts.take(at))
    lift = (trust / ngrams.unigram.take(anchor_head)).take(anchor)
    fit = ngrams.bigram(tail.take(reading), anchor_head.take(anchor)) * lift
    score *= np.bincount(reading, fit, len(live)) + 1e-30

    score = _relative(score, position, starts)
    score[starts] = 2  # the word as typed always stays, and stays first
    (strong,) = (score > BEAM).nonzero()
    if len(strong) == len(starts):
        return firsts
    position = position.take(strong)
    order = _best_first(score.take(strong).round(DIGITS), position)
    return live.take(strong.take(order[np.arange(len(order)) - position.searchsorted(position) < WIDTH]))


def own_histories(rows: Rows) -> NDArray[np.int16]:
    """The word before each reading's last, where it does not depend on the reading before; else -1.

    That is so inside a phrase, and at a sentence boundary, which no trigram crosses.
    """
    return np.where(rows["tail"] == BOUNDARY, BOUNDARY, rows["before_tail"])


def _posteriors(rows: Rows, position: Ids, starts: Ids, weight: Floats, ngrams: Ngrams) -> Floats:
    head, tail, firsts = rows["head"].astype(np.int64), rows["tail"].astype(np.int64), starts[:-1]
    unigram = ngrams.unigram.take(head)
    # Scaling each position keeps long products within range and changes no probability.
    weight = _relative(weight * unigram, position, firsts) / unigram
    following, end = starts.take(position + 1), starts.take(position + 2, mode="clip")
    first, second = _pair_up(following, end)  # a state is two neighbouring readings
    source, third = _pair_up(following.take(second), end.take(second))
    middle = second.take(source)
    target = third + ((end - following).cumsum() - end).take(middle)  # the state of `middle` and `third`
    own = own_histories(rows).take(second)
    history = np.where(own < 0, tail.take(first), own).take(source)
    step = ngrams.trigram(history, tail.take(middle), head.take(third))[0] * weight.take(third)

    # One array holds the forward half and then the backward half.
    states = len(first)
    origin, goal = np.concatenate([source, target + states]), np.concatenate([target, source + states])
    step = flow = np.concatenate([step, step])
    for _ in range(STEPS):
        reach = np.bincount(goal, flow, 2 * states)
        reach[0] = reach[-1] = 1
        flow = reach.take(origin) * step
    mass = np.bincount(second, reach[:states] * reach[states:], len(rows)) + 1e-300
    probability: Floats = mass / np.add.reduceat(mass, firsts).take(position)
    return probability.round(DIGITS)

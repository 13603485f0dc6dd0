"""Weigh every reading of every word in context, for many passages at once.

All passages lie end to end in flat arrays. Bigrams first cut each word's readings down to a few;
a forward-backward pass over trigrams then gives those their probabilities. The pass runs a fixed
number of steps at all positions in parallel, so time is linear and there is no loop over words.

For one message, the time goes into calling numpy and not into the sums. Hence array methods, as in
`a.repeat(n)`, which cost a fraction of the functions with the same names.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tachy_models.scores import softmax
from tachy_spelling.lexicon import BOUNDARY
from tachy_spelling.ngrams import Floats, Ids, LanguageModel
from tachy_spelling.readings import Reader
from tachy_spelling.rows import NO_WORD, ROW, Readings, Rows
from tachy_spelling.styles import ENGLISH_SHARE, SHARES, Cause

WIDTH = 6  # readings for each word that reach the trigrams
# The share of a word's best score that a reading needs in order to be looked at, to inform its neighbours, to survive.
PLAUSIBLE = 3e-6
ANCHOR = 0.01
BEAM = 5e-4
STEPS = 5  # how many words away a choice is felt
SURELY_ENGLISH = 0.5
SAME_STYLE = 0.7  # the chance that a sentence is typed like the rest of its passage
DIGITS = 9  # later ones depend on the batch, and would break ties differently
PADDING = 2  # boundaries before the first passage and after the last
_TINY = 1e-30
_LOG_SHARES = np.log(SHARES)


@dataclass
class Lattice:
    """The surviving readings, ordered by position. Each position's first is the word as typed."""

    # For each reading:
    rows: Rows
    position: Ids
    weight: Floats  # P(typed | reading)
    probability: Floats
    # For each position:
    starts: Ids  # its first reading; the total comes last
    styles: Floats  # the probability of each style but English
    english: Floats
    is_name: Sequence[bool]
    # For each passage, the position of its first unit; the position after the last one's boundary comes last.
    passage_starts: Ids

    def best(self) -> Ids:
        """Each position's likeliest reading."""
        return _best_first(self.probability, self.position).take(self.starts[:-1])

    def locate(self, positions: Ids) -> tuple[Ids, Ids]:
        """The passage that each position is in, and its place there."""
        passages = self.passage_starts.searchsorted(positions, "right") - 1
        return passages, positions - self.passage_starts.take(passages)


def decode(passages: Sequence[Sequence[Readings]], reader: Reader, ngrams: LanguageModel) -> Lattice | None:
    """None if no word has a second reading that fits."""
    units = [reader.boundary] * PADDING
    offsets = []
    for passage in passages:
        offsets.append(len(units))
        units += passage
        units.append(reader.boundary)
    passage_starts = np.array([*offsets, len(units)])
    units.append(reader.boundary)
    packed, sizes, evidence, _, _, is_name = zip(*units, strict=True)
    rows = np.frombuffer(b"".join(packed), ROW)
    counts = np.array(sizes)
    firsts = counts.cumsum() - counts
    position = np.arange(len(units)).repeat(counts)

    is_boundary = rows["head"].take(firsts) == BOUNDARY
    styles, english = _styles(np.frombuffer(b"".join(evidence)).reshape(len(units), -1), is_boundary, passage_starts)
    rates = np.einsum("ps,sc->pc", styles, reader.rates)  # `@` would wake BLAS threads, which then spin
    rates[english > SURELY_ENGLISH, Cause.KEPT + 1 :] = 0
    row_of_rates = position * rates.shape[1]
    other_weight = rates.take(row_of_rates + rows["other_cause"]) * rows["other_chance"]
    weight = rates.take(row_of_rates + rows["cause"]) * rows["chance"] + other_weight

    kept = _shortlist(rows, position, firsts, weight, ngrams)
    if len(kept) == len(units):
        return None
    rows = rows.take(kept)
    position = position.take(kept)
    weight = weight.take(kept)
    is_other_likelier = other_weight.take(kept) > weight / 2
    np.copyto(rows["cause"], rows["other_cause"], where=is_other_likelier)
    starts = position.searchsorted(np.arange(len(units) + 1))
    probability = _posteriors(rows, position, starts, weight, ngrams)
    return Lattice(rows, position, weight, probability, starts, styles, english, is_name, passage_starts)


def _styles(evidence: Floats, is_boundary: NDArray[np.bool_], passage_starts: Ids) -> tuple[Floats, Floats]:
    """Each position's style, judged by the other words around it, and the chance that its sentence is English."""
    (sentence_starts,) = is_boundary.nonzero()  # a sentence is counted from the boundary before it
    by_sentence = np.add.reduceat(evidence, sentence_starts)
    vietnamese = by_sentence[:, :-1]

    first_sentences = sentence_starts.searchsorted(passage_starts - 1)
    first_sentences[0] = 0
    passage_of_sentence = first_sentences.searchsorted(np.arange(len(by_sentence)), "right") - 1
    rest_of_passage = np.add.reduceat(vietnamese, first_sentences).take(passage_of_sentence, 0) - vietnamese
    prior = SAME_STYLE * softmax(rest_of_passage + _LOG_SHARES) + (1 - SAME_STYLE) * SHARES
    by_sentence[:, :-1] += np.log(prior)
    by_sentence[:, -1] += np.log(ENGLISH_SHARE)

    sentence = is_boundary.cumsum() - 1
    without_own_word = by_sentence.take(sentence, 0) - evidence
    return softmax(without_own_word[:, :-1]), softmax(by_sentence)[:, -1].take(sentence)


def _pair_up(first: Ids, end: Ids) -> tuple[Ids, Ids]:
    """Pair each item with every reading from its `first` up to its `end`."""
    counts = end - first
    items = np.arange(len(first)).repeat(counts)
    return items, np.arange(len(items)) + (end - counts.cumsum()).take(items)


def _relative(score: Floats, position: Ids, firsts: Ids) -> Floats:
    """Each reading's score as a share of the best at its position."""
    relative: Floats = score / np.maximum.reduceat(score, firsts).take(position)
    return relative


def _best_first(score: Floats, position: Ids) -> Ids:
    """The order by position, and then by falling score, which lies between -1 and 2."""
    return (4 * position - score).argsort(kind="stable")


def _shortlist(rows: Rows, position: Ids, firsts: Ids, weight: Floats, ngrams: LanguageModel) -> Ids:
    """The readings that fit best beside their neighbours' likelier readings."""
    prior = _relative(weight * ngrams.unigram.take(rows["head"]), position, firsts)
    is_plausible = prior > PLAUSIBLE
    is_plausible[firsts] = True
    (plausible,) = is_plausible.nonzero()
    position = position.take(plausible)
    starts = plausible.searchsorted(firsts)
    fit = _fit_beside_anchors(rows.take(plausible), position, starts, prior.take(plausible), ngrams)

    score = _relative(weight.take(plausible) * fit, position, starts)
    score[starts] = 2  # the word as typed always stays, and stays first
    (strong,) = (score > BEAM).nonzero()
    if len(strong) == len(starts):
        return firsts
    position = position.take(strong)
    order = _best_first(score.take(strong).round(DIGITS), position)
    rank = np.arange(len(order)) - position.searchsorted(position)
    return plausible.take(strong.take(order[rank < WIDTH]))


def _fit_beside_anchors(rows: Rows, position: Ids, starts: Ids, prior: Floats, ngrams: LanguageModel) -> Floats:
    """How well each reading follows the likelier readings on its left, and leads to those on its right."""
    head = rows["head"].astype(np.int64)
    tail = rows["tail"].astype(np.int64)
    anchors = (prior[1:-1] > ANCHOR).nonzero()[0] + 1  # the padding at either end is no anchor
    at = position.take(anchors)
    trust = prior.take(anchors)

    anchor, reading = _pair_up(starts.take(at + 1), position.searchsorted(at + 2))
    after_anchor = ngrams.bigram(tail.take(anchors).take(anchor), head.take(reading)) * trust.take(anchor)
    from_left = np.bincount(reading, after_anchor, len(rows)) + _TINY

    anchor, reading = _pair_up(starts.take(at - 1), starts.take(at))
    anchor_head = head.take(anchors)
    trust = trust / ngrams.unigram.take(anchor_head)  # the bigram below counts the anchor's frequency again
    before_anchor = ngrams.bigram(tail.take(reading), anchor_head.take(anchor)) * trust.take(anchor)
    from_right = np.bincount(reading, before_anchor, len(rows)) + _TINY
    return from_left * from_right


def fixed_histories(rows: Rows) -> NDArray[np.int16]:
    """The word before each reading's last, where it does not depend on the reading before; else NO_WORD.

    That is so inside a phrase, and at a sentence boundary, which no trigram crosses.
    """
    return np.where(rows["tail"] == BOUNDARY, BOUNDARY, rows["before_tail"])


def _posteriors(rows: Rows, position: Ids, starts: Ids, weight: Floats, ngrams: LanguageModel) -> Floats:
    head = rows["head"].astype(np.int64)
    tail = rows["tail"].astype(np.int64)
    firsts = starts[:-1]
    # Scaling each position keeps long products within range and changes no probability.
    unigram = ngrams.unigram.take(head)
    weight = _relative(weight * unigram, position, firsts) / unigram

    # A state is two neighbouring readings. A step leads from one state over a third reading to the next state.
    next_start = starts.take(position + 1)
    next_end = starts.take(position + 2, mode="clip")
    first, second = _pair_up(next_start, next_end)
    from_state, third = _pair_up(next_start.take(second), next_end.take(second))
    middle = second.take(from_state)
    state_offsets = (next_end - next_start).cumsum() - next_end
    to_state = state_offsets.take(middle) + third
    fixed = fixed_histories(rows).take(second)
    history = np.where(fixed == NO_WORD, tail.take(first), fixed).take(from_state)
    step = ngrams.trigram(history, tail.take(middle), head.take(third)).probability * weight.take(third)

    mass = np.bincount(second, _state_masses(from_state, to_state, step, len(first)), len(rows)) + 1e-300
    probability: Floats = mass / np.add.reduceat(mass, firsts).take(position)
    return probability.round(DIGITS)


def _state_masses(from_state: Ids, to_state: Ids, step: Floats, states: int) -> Floats:
    """The weight of the paths into each state, times that of the paths out of it."""
    # One array holds the forward half and then the backward half.
    origin = np.concatenate([from_state, to_state + states])
    goal = np.concatenate([to_state, from_state + states])
    step = np.concatenate([step, step])
    flow = step
    for _ in range(STEPS):
        reach = np.bincount(goal, flow, 2 * states)
        reach[0] = reach[-1] = 1  # the very first state and the very last
        flow = reach.take(origin) * step
    return np.multiply(reach[:states], reach[states:], dtype=float)

"""Start the context network's tables from counts of neighbouring words, which it would take long to learn by steps."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tachy_spelling.training.network import ContextNetwork
from tachy_spelling.training.units import Units

SMOOTHING = 3  # counts that are added to how often a pair is expected, so that accidents weigh little
# The size of a typical entry, in the tables that the network reads and in the one that it scores by.
INPUT_SIZE = 0.2
OUTPUT_SIZE = 0.1
KEPT_NOISE = 0.3  # of the random start, which tells apart words that the counts do not


@torch.no_grad()
def start_from_counts(network: ContextNetwork, streams: Sequence[Tensor], units: Units) -> None:
    size = len(units.rivals) - len(units.phrases)
    width = max(network.near.embedding_dim, network.unit.embedding_dim) // 2
    counts = sum((stream[:-1].int() * size + stream[1:]).bincount(minlength=size**2) for stream in streams)
    counts = torch.as_tensor(counts).float().view(size, size)
    totals = counts.sum(1)
    expected = totals[:, None] * totals / totals.sum()
    by_next, strengths, by_previous = torch.svd_lowrank(torch.log1p(counts / (expected + SMOOTHING)), width, niter=3)
    by_next = by_next * strengths.sqrt()
    by_previous = by_previous * strengths.sqrt()

    # Bare letters start as the mean of the words that have them.
    half = network.near.embedding_dim // 2
    words = _of_size(torch.cat([by_next[:, :half], by_previous[:, :half]], 1), INPUT_SIZE)
    bare_rows = network.rows[size:]
    sums = torch.zeros_like(network.near.weight).index_add(0, bare_rows, words * totals[:, None])
    rows = sums / (torch.zeros_like(sums[:, 0]).index_add(0, bare_rows, totals)[:, None] + 1)
    rows[:size] = words
    network.near.weight.mul_(KEPT_NOISE).add_(rows)
    network.topic.weight.mul_(KEPT_NOISE).add_(rows / 2)

    # A phrase is followed as its last word is, and preceded as its first is.
    half = network.unit.embedding_dim // 2
    lasts = [*range(size), *(phrase[-1] for phrase in units.phrases)]
    firsts = [*range(size), *(phrase[0] for phrase in units.phrases)]
    outputs = torch.cat([by_next[lasts, :half], by_previous[firsts, :half]], 1)
    network.unit.weight.mul_(KEPT_NOISE).add_(_of_size(outputs, OUTPUT_SIZE))


def _of_size(rows: Tensor, size: float) -> Tensor:
    return nn.functional.normalize(rows) * size * rows.shape[1] ** 0.5

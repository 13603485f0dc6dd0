"""The context network: it guesses a hidden word or phrase from its neighbours and the message's topic.

It generalises where the trigrams have no counts, and runs only on doubtful positions.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from tachy_spelling.lexicon import MARKER
from tachy_spelling.windows import REACH

NEAR = 4  # neighbours on each side whose order it sees; the others only give the topic


class Shape(NamedTuple):
    embedding: int
    hidden: int
    blocks: int
    output: int


class _GatedBlock(nn.Module):
    """Products let one neighbour change what another means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.value_and_gate = nn.Linear(width, 2 * width)

    def forward(self, hidden: Tensor) -> Tensor:
        value, gate = self.value_and_gate(self.norm(hidden)).chunk(2, -1)
        result: Tensor = hidden + value * gate.relu()
        return result


class ContextNetwork(nn.Module):
    def __init__(self, shape: Shape, rows: Tensor, units: int) -> None:
        """`rows` gives the embedding of each id that a window may hold. `units` counts the words and phrases."""
        super().__init__()
        self.register_buffer("rows", rows)
        self.near = nn.Embedding(int(rows.max()) + 1, shape.embedding)
        self.topic = nn.Embedding(int(rows.max()) + 1, shape.embedding)
        self.unit = nn.Embedding(units, shape.output)
        for table in (self.near, self.topic, self.unit):
            table.weight.data *= 0.1
        self.first = nn.Linear((2 * NEAR + 1) * shape.embedding, shape.hidden)
        self.blocks = nn.Sequential(*(_GatedBlock(shape.hidden) for _ in range(shape.blocks)))
        self.last = nn.Sequential(nn.LayerNorm(shape.hidden), nn.Linear(shape.hidden, shape.output))

    def forward(self, sides: Tensor) -> Tensor:
        """A vector whose product with `unit` says how much the context favours that unit."""
        rows = self.rows[sides]
        is_word = (sides != MARKER).flatten(1).float()
        weights = is_word / (is_word.sum(1, keepdim=True) + 1).sqrt()
        if self.training:  # the same sum, but faster to learn through and impossible to export
            topic = nn.functional.embedding_bag(
                rows.flatten(1), self.topic.weight, mode="sum", per_sample_weights=weights
            )
        else:
            topic = (weights[:, None] @ self.topic(rows.flatten(1)))[:, 0]
        near = self.near(rows[:, :, :NEAR]).flatten(1)
        seen = torch.cat([near, topic], 1)
        vector: Tensor = self.last(self.blocks(self.first(seen)))
        return vector


def windows(stream: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """What `tachy_spelling.windows` gives, for the units from `starts` up to `ends` in a stream on any device."""
    steps = torch.arange(REACH, device=stream.device)
    places = torch.stack([starts[:, None] - 1 - steps, ends[:, None] + steps], 1)
    sides = stream[places.clamp(0, len(stream) - 1)].long()
    first_marker = torch.where(sides == MARKER, steps, REACH).amin(-1, keepdim=True)
    return sides.masked_fill(steps > first_marker, MARKER)

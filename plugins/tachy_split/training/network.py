"""Cut, drop and pointer heads over either encoder, and their loss."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tachy_models.training.student import Student
from tachy_models.training.teacher import Teacher
from tachy_split.sequence import CUT, DROP, FIRST_SLOT, SLOTS
from tachy_split.training.tags import Tagged

GAP_WIDTH, POINTER_WIDTH = 128, 32
POINTERS = 2 * len(SLOTS)  # each slot's first and last token
FARTHEST = 24


class Targets(NamedTuple):
    """`tags` is [batch, token, tag]; `pointers` is [batch, pointer, token, source], each row a distribution or zero."""

    tags: Tensor
    pointers: Tensor


class Tags(nn.Module):
    """Gives each token's tag scores, and the states that the pointers read."""

    def __init__(self, encoder: Teacher | Student) -> None:
        super().__init__()
        self.encoder = encoder
        # The cut and the copies depend on the words on both sides of a gap.
        self.gap = nn.Linear(3 * encoder.width, GAP_WIDTH)
        self.tags = nn.Linear(GAP_WIDTH, FIRST_SLOT + len(SLOTS))

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(*inputs)
        padded = nn.functional.pad(states, (0, 0, 1, 1))
        gaps = self.gap(torch.cat([padded[:, :-2], states, padded[:, 2:]], -1)).relu()
        return self.tags(gaps), torch.cat([states, gaps], -1)


class Pointers(nn.Module):
    """Scores, for each token's slots, every token as the first and the last of a copy."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.asks, self.offers = nn.Linear(width, POINTERS * POINTER_WIDTH), nn.Linear(width, 2 * POINTER_WIDTH)
        self.distance = nn.Embedding(2 * FARTHEST + 1, POINTERS)
        nn.init.zeros_(self.distance.weight)

    def forward(self, states: Tensor) -> Tensor:
        batch, length = states.shape[:2]
        queries = self.asks(states).view(batch, length, len(SLOTS), 2, POINTER_WIDTH).permute(0, 2, 3, 1, 4)
        keys = self.offers(states).view(batch, length, 1, 2, POINTER_WIDTH).permute(0, 2, 3, 4, 1)
        positions = torch.arange(length)
        distance = (positions[None] - positions[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        pointers: Tensor = (queries @ keys).flatten(1, 2) / POINTER_WIDTH**0.5
        return pointers + 4 * self.distance(distance).permute(2, 0, 1)


class SplitNetwork(nn.Module):
    """The two parts become two graphs, since most messages copy nothing and need no pointers."""

    def __init__(self, encoder: Teacher | Student) -> None:
        super().__init__()
        self.tagger, self.pointers = Tags(encoder), Pointers(encoder.width + GAP_WIDTH)

    def heads(self) -> list[nn.Parameter]:
        return [weight for name, weight in self.named_parameters() if not name.startswith("tagger.encoder.")]

    def score(self, batch: Sequence[Tagged]) -> tuple[Tensor, Tensor]:
        segments = [[int(at < tagged.first) for at in range(len(tagged.tokens))] for tagged in batch]
        tags, states = self.tagger(*self.tagger.encoder.inputs([tagged.tokens for tagged in batch], segments))
        return tags.float(), self.pointers(states).float()

    def loss(self, batch: Sequence[Tagged], wanted: Targets) -> Tensor:
        tags, pointers = self.score(batch)
        in_message = torch.arange(tags.shape[1]) >= torch.tensor([tagged.first for tagged in batch])[:, None]
        tag_loss = nn.functional.binary_cross_entropy_with_logits(
            tags[in_message], wanted.tags[in_message], reduction="sum"
        )
        return tag_loss - 0.7 * (wanted.pointers * pointers.log_softmax(-1)).sum()


def targets(batch: Sequence[Tagged]) -> Targets:
    length = len(batch[0].tokens)
    tags = torch.zeros(len(batch), length, FIRST_SLOT + len(SLOTS))
    pointers = torch.zeros(len(batch), POINTERS, length, length)
    for row, tagged in enumerate(batch):
        tags[row, list(tagged.cuts), CUT] = tags[row, list(tagged.drops), DROP] = 1
        for (at, slot), sources in tagged.copies.items():
            # Of equal sources take the nearest one before the slot, else the first after it.
            start, end = max((source for source in sources if source[1] < at), default=sources[0])
            tags[row, at, FIRST_SLOT + slot] = 1
            pointers[row, 2 * slot, at, start] = pointers[row, 2 * slot + 1, at, end] = 1
    return Targets(tags, pointers)

"""Cut, drop and pointer heads over either encoder, and their loss."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tachy_split.sequence import CUT, DROP, FIRST_SLOT, SLOTS
from tachy_train.split.tags import Tagged
from tachy_train.student import Student
from tachy_train.teacher import Teacher

POINTER_WIDTH = 32
POINTERS = 2 * len(SLOTS)  # each slot's first and last token
FARTHEST = 24


class Targets(NamedTuple):
    """`tags` is [batch, token, tag]; `pointers` is [batch, pointer, token, source], each row a distribution or zero."""

    tags: Tensor
    pointers: Tensor


class SplitNetwork(nn.Module):
    def __init__(self, encoder: Teacher | Student) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.width
        self.heads = nn.ModuleDict(
            {
                # The cut and the copies depend on the words on both sides of a gap.
                "gap": nn.Conv1d(width, 128, 3, padding=1),
                "tags": nn.Linear(128, FIRST_SLOT + len(SLOTS)),
                "asks": nn.Linear(width + 128, POINTERS * POINTER_WIDTH),
                "offers": nn.Linear(width + 128, 2 * POINTER_WIDTH),
                "distance": nn.Embedding(2 * FARTHEST + 1, POINTERS),
            }
        )
        for parameter in self.heads["distance"].parameters():
            nn.init.zeros_(parameter)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(*inputs)
        gaps = self.heads["gap"](states.transpose(1, 2)).transpose(1, 2).relu()
        both = torch.cat([states, gaps], -1)
        batch, length = states.shape[:2]
        queries = self.heads["asks"](both).view(batch, length, len(SLOTS), 2, POINTER_WIDTH).permute(0, 2, 3, 1, 4)
        keys = self.heads["offers"](both).view(batch, length, 1, 2, POINTER_WIDTH).permute(0, 2, 3, 4, 1)
        positions = torch.arange(length)
        distance = (positions[None] - positions[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        pointers = (queries @ keys).flatten(1, 2) / POINTER_WIDTH**0.5
        return self.heads["tags"](gaps), pointers + 4 * self.heads["distance"](distance).permute(2, 0, 1)

    def score(self, batch: Sequence[Tagged]) -> tuple[Tensor, Tensor]:
        segments = [[int(at < tagged.first) for at in range(len(tagged.tokens))] for tagged in batch]
        tags, pointers = self.forward(*self.encoder.inputs([tagged.tokens for tagged in batch], segments))
        return tags.float(), pointers.float()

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
            tags[row, at, FIRST_SLOT + slot] = pointers[row, 2 * slot, at, start] = pointers[
                row, 2 * slot + 1, at, end
            ] = 1
    return Targets(tags, pointers)

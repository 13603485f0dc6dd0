"""Tag and pointer heads over either encoder, and their loss."""

import torch
from torch import Tensor, nn

from tachy_models.training.pretrained import Pretrained
from tachy_models.training.student import Student
from tachy_split.sequence import ASKS, CUT, SLOTS, TAGS
from tachy_split.training.lessons import Lesson

GAP_WIDTH = 128
POINTER_WIDTH = 32
POINTERS = 2 * len(SLOTS)  # each slot's first and last token
FARTHEST = 24  # tokens; greater distances are all alike
DISTANCE_SCALE = 4  # makes the few weights of distance learn faster
POINTER_WEIGHT = 0.7
TAG_WEIGHTS = {CUT: 2.0, ASKS: 0.1}  # a message has few cuts, which matter most, and many asking words


class Tags(nn.Module):
    """Gives each token's tag scores, and the states that the pointers read."""

    def __init__(self, encoder: Pretrained | Student) -> None:
        super().__init__()
        self.encoder = encoder
        # The cut and the copies depend on the words on both sides of a gap.
        self.gap = nn.Linear(3 * encoder.width, GAP_WIDTH)
        self.tags = nn.Linear(GAP_WIDTH, TAGS)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(features)
        padded = nn.functional.pad(states, (0, 0, 1, 1))
        gaps = self.gap(torch.cat([padded[:, :-2], states, padded[:, 2:]], -1)).relu()
        return self.tags(gaps), torch.cat([states, gaps], -1)


class Pointers(nn.Module):
    """Scores, for each token's slots, every token as the first and the last of a copy."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.asks = nn.Linear(width, POINTERS * POINTER_WIDTH)
        self.offers = nn.Linear(width, 2 * POINTER_WIDTH)
        self.distance = nn.Embedding(2 * FARTHEST + 1, POINTERS)
        nn.init.zeros_(self.distance.weight)

    def forward(self, states: Tensor) -> Tensor:
        """[message, pointer, token, source]"""
        batch, length = states.shape[:2]
        queries = self.asks(states).view(batch, length, len(SLOTS), 2, POINTER_WIDTH).permute(0, 2, 3, 1, 4)
        keys = self.offers(states).view(batch, length, 1, 2, POINTER_WIDTH).permute(0, 2, 3, 4, 1)
        positions = torch.arange(length, device=states.device)
        distance = (positions[None] - positions[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        pointers: Tensor = (queries @ keys).flatten(1, 2) / POINTER_WIDTH**0.5
        return pointers + DISTANCE_SCALE * self.distance(distance).permute(2, 0, 1)


class SplitNetwork(nn.Module):
    """The two parts become two graphs, since most messages copy nothing and need no pointers."""

    tag_weights: Tensor

    def __init__(self, encoder: Pretrained | Student) -> None:
        super().__init__()
        self.tagger = Tags(encoder)
        self.pointers = Pointers(encoder.width + GAP_WIDTH)
        weights = [TAG_WEIGHTS.get(tag, 1.0) for tag in range(TAGS)]
        self.register_buffer("tag_weights", torch.tensor(weights), persistent=False)

    def heads(self) -> list[nn.Parameter]:
        return [weight for name, weight in self.named_parameters() if not name.startswith("tagger.encoder.")]

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        tags, states = self.tagger(features)
        return tags.float(), self.pointers(states).float()

    def loss(self, lesson: Lesson) -> Tensor:
        """Summed over the messages."""
        tags, pointers = self(lesson.features)
        weights = lesson.is_known * self.tag_weights
        tag_loss = nn.functional.binary_cross_entropy_with_logits(tags, lesson.tags.float(), weights, reduction="sum")
        pointer_loss = -(lesson.sources * pointers[tuple(lesson.pointers)].log_softmax(-1)).sum()
        loss: Tensor = tag_loss + POINTER_WEIGHT * pointer_loss
        return loss

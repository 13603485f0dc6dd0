"""Intent and slot heads over either encoder, and their loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tachy_models.training.student import Student
from tachy_models.training.teacher import Teacher
from training.nlu.examples import Utterance

SLOT_WEIGHT = 0.5


class NluNetwork(nn.Module):
    """Scores the intents (the last one is null) and each token's tags."""

    def __init__(self, encoder: Teacher | Student, intents: list[str], tags: list[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.sharpness: float | None = None  # when it is set, the intents come as chances
        self.intent_ids = {name: index for index, name in enumerate([*intents, None])}
        self.tag_ids = {name: index for index, name in enumerate(tags)}
        self.heads = nn.ModuleDict(
            {
                "intent": nn.Linear(2 * encoder.width, len(self.intent_ids)),
                "tags": nn.Linear(encoder.width, len(tags)),
                "tags_of_intent": nn.Linear(len(self.intent_ids), len(tags)),
            }
        )

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(*inputs)
        # onnxruntime's plain mean adds in another order for one sentence than for several.
        means = nn.functional.adaptive_avg_pool1d(states.transpose(1, 2), 1).flatten(1)
        intents = self.heads["intent"](torch.cat([means, states.amax(1)], -1))
        tags = self.heads["tags"](states) + self.heads["tags_of_intent"](intents.softmax(-1))[:, None]
        return (intents * self.sharpness).softmax(-1) if self.sharpness else intents, tags

    def score(self, sentences: Sequence[list[str]]) -> tuple[Tensor, Tensor]:
        intents, tags = self.forward(*self.encoder.inputs(sentences, [[0] * len(tokens) for tokens in sentences]))
        return intents.float(), tags.float()

    def targets(self, batch: Sequence[Utterance]) -> tuple[Tensor, Tensor]:
        """The labels as distributions, shaped like the scores."""
        intents = torch.tensor([self.intent_ids[utterance.intent] for utterance in batch])
        tags = torch.tensor([[self.tag_ids[tag] for tag in utterance.tags] for utterance in batch])
        one_hot = nn.functional.one_hot
        return one_hot(intents, len(self.intent_ids)).float(), one_hot(tags, len(self.tag_ids)).float()

    def loss(self, sentences: Sequence[list[str]], intents: Tensor, tags: Tensor) -> Tensor:
        intent_scores, tag_scores = self.score(sentences)
        intent_loss = -(intents * intent_scores.log_softmax(-1)).sum()
        return intent_loss - SLOT_WEIGHT * (tags * tag_scores.log_softmax(-1)).sum()

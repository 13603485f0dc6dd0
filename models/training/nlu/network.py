"""Intent and slot heads over the encoder, and their loss."""

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tachy_models.training.student import Student
from training.nlu.examples import Massive
from training.students import pooled

SLOT_WEIGHT = 0.6
SMOOTHING = 0.05


class NluNetwork(nn.Module):
    """Scores MASSIVE's intents and then null, and each token's tags."""

    def __init__(self, encoder: Student, massive: Massive) -> None:
        super().__init__()
        intents = len(massive.intents) + 1
        self.encoder = encoder
        self.sharpness: float | None = None  # when it is set, the intents come as chances
        self.intent = nn.Linear(2 * encoder.width, intents)
        self.tags = nn.Linear(encoder.width, len(massive.tags))
        self.tags_of_intent = nn.Linear(intents, len(massive.tags))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(features)
        intents = self.intent(pooled(states))
        tags = self.tags(states) + self.tags_of_intent(intents.softmax(-1))[:, None]
        if self.sharpness:
            return (intents * self.sharpness).softmax(-1), tags
        return intents, tags

    def loss(self, features: Tensor, intents: Tensor, tags: Tensor) -> Tensor:
        """Summed over the sentences."""
        intent_scores, tag_scores = self.forward(features)
        of_intents = cross_entropy(intent_scores.float(), intents, reduction="sum", label_smoothing=SMOOTHING)
        of_tags = cross_entropy(tag_scores.float().flatten(0, 1), tags.flatten(), reduction="sum")
        return of_intents + SLOT_WEIGHT * of_tags

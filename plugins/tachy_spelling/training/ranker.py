"""The ranker: it weighs the trigrams, the error model and the context network, and calibrates the result."""

import logging
import math

import torch
from torch import Tensor, nn

from tachy_models.training.export import to_onnx
from tachy_models.training.pinning import PinnedLinear
from tachy_spelling.features import Feature
from tachy_spelling.lexicon import MARKER
from tachy_spelling.styles import CAUSES, STYLES
from tachy_spelling.training.network import ContextNetwork

log = logging.getLogger(__name__)
HIDDEN = 64
BATCH = 512
PEAK_RATE = 6e-3
FEATURE_SCALE = 4
# It starts as this blend of the trigrams and the context network, and learns what to add.
TRIGRAM_WEIGHT = 0.6
CONTEXT_WEIGHT = 0.4
IMPOSSIBLE = -1e4
CONTEXT_FEATURES = 3  # see `describe`
SETTINGS = STYLES + 4  # also English, a name, and how many words there are on each side
POSITIONS_AT_ONCE = 4096
Examples = dict[str, Tensor]
INPUTS = ("features", "units", "causes", "exists", "setting", "sides")


class RankerNetwork(nn.Module):
    def __init__(self, context: ContextNetwork, frequencies: Tensor) -> None:
        """`frequencies` has one for each unit."""
        super().__init__()
        self.context = context.requires_grad_(False)
        self.register_buffer("log_frequencies", frequencies.log())
        self.cause = nn.Embedding(CAUSES, HIDDEN)
        self.cause.weight.data *= 0.1
        self.reading = nn.Linear(2 * (len(Feature) + CONTEXT_FEATURES), HIDDEN)
        self.setting = nn.Linear(SETTINGS, HIDDEN)
        self.as_rival = nn.Linear(2 * HIDDEN, HIDDEN)
        self.as_itself = nn.Linear(HIDDEN, HIDDEN)
        self.score = nn.Linear(HIDDEN, 1)

    def forward(
        self, features: Tensor, units: Tensor, causes: Tensor, exists: Tensor, setting: Tensor, sides: Tensor
    ) -> Tensor:
        return self.scores(*self.describe(features, units, setting, sides), causes, exists).softmax(-1)

    def describe(self, features: Tensor, units: Tensor, setting: Tensor, sides: Tensor) -> tuple[Tensor, Tensor]:
        """Add to the features and the setting what the words around say. Nothing here is learned by the ranker."""
        context = self.context
        favour = (context.unit(units) @ context(sides)[..., None])[..., 0]
        is_repeated = (units[..., None] == sides.flatten(1)[:, None]).float().amax(-1)
        from_context = torch.stack([favour, (favour + self.log_frequencies[units]) / 2, 2 * is_repeated], -1)
        room = (sides != MARKER).float().mean(-1).sqrt()
        return torch.cat([features, from_context], -1), torch.cat([setting, room], -1)

    def scores(self, features: Tensor, setting: Tensor, causes: Tensor, exists: Tensor) -> Tensor:
        blend = TRIGRAM_WEIGHT * features[..., Feature.PROBABILITY] + CONTEXT_WEIGHT * features[..., len(Feature)]
        blend = blend.masked_fill(~exists, IMPOSSIBLE)
        leader = blend.softmax(-1)[:, None] @ features
        hidden = self.reading(torch.cat([features, features - leader], -1) / FEATURE_SCALE)
        hidden = (hidden + self.cause(causes) + self.setting(setting)[:, None]).relu() * exists[..., None]
        # Each reading is judged beside the word as typed, and beside the strongest of all.
        rivals = self.as_rival(torch.cat([hidden[:, 0], hidden.amax(1)], -1))[:, None]
        scores: Tensor = blend + 2 * self.score((self.as_itself(hidden) + rivals).relu())[..., 0]
        return scores


def fit_ranker(ranker: RankerNetwork, examples: Examples, epochs: int) -> None:
    """`own_typos` gives, for each example, the share of errors there that the text had before it was mistyped."""
    labels = examples["labels"]
    described = []
    for chunk in torch.arange(len(labels)).split(POSITIONS_AT_ONCE):
        features, units, setting, sides = (examples[name][chunk] for name in ("features", "units", "setting", "sides"))
        described.append(ranker.describe(features, units.long(), setting, sides.long()))
    features, setting = (torch.cat(parts) for parts in zip(*described, strict=True))
    causes = examples["causes"].long()
    learned = [weight for weight in ranker.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(learned, weight_decay=0.05, fused=True)
    steps = epochs * math.ceil(len(labels) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_RATE, total_steps=steps, pct_start=0.1)
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(labels)).split(BATCH):
            scores = ranker.scores(features[batch], setting[batch], causes[batch], examples["exists"][batch])
            loss = _loss(scores, labels[batch], examples["own_typos"][batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            total += loss.item() * len(batch)
        log.info("ranker epoch %d/%d: loss %.4f on %d positions", epoch + 1, epochs, total / len(labels), len(labels))


def _loss(scores: Tensor, labels: Tensor, own_typos: Tensor) -> Tensor:
    """A typo that the text already had is labelled as right, and the ranker is not to learn timidity from that."""
    chances = scores.softmax(-1)
    labelled = chances.gather(1, labels[:, None])[:, 0]
    is_own_typo = own_typos * (1 - labelled)
    return -(torch.where(labels == 0, labelled + is_own_typo, labelled) + 1e-9).log().mean()


def export_ranker(ranker: RankerNetwork, examples: Examples) -> bytes:
    """Nearly all of the work is in the context network's layers, so those run in int8."""
    for name, layer in list(ranker.context.named_modules()):
        if isinstance(layer, nn.Linear):
            ranker.context.set_submodule(name, PinnedLinear(layer))
    inputs = {name: examples[name][:2] for name in INPUTS}
    inputs |= {name: inputs[name].long() for name in ("units", "causes", "sides")}
    return to_onnx(ranker, inputs, ["probabilities"], free_axes=1, int8=["MatMul"])

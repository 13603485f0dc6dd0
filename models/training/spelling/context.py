"""The context network: it guesses a hidden syllable from its neighbours and the sentence's topic.

It generalises where the trigrams have no counts, and runs only on doubtful positions.
"""

import logging
import time
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tachy_models.training.fitting import fast_maths
from tachy_models.words import unaccent
from tachy_spelling.candidates import CandidateFinder
from tachy_spelling.lexicon import BOUNDARY, CLASSES, FOREIGN, WordIds, model_key
from tachy_spelling.syllables import Syllable
from tachy_spelling.windows import windows
from training import sources
from training.spelling.texts import Register, encode

log = logging.getLogger(__name__)
NEAR, EMBEDDING, HIDDEN, OUTPUT = 4, 96, 448, 160
BATCH, NEGATIVES = 2048, 384
RIVALS = 10
RIVAL_WEIGHT, PEAK_RATE = 3, 3e-3
# Steps and register mix. The small registers come late, so that they are not learned by heart.
PHASES = (
    (42_000, {"formal": 0.88, "everyday": 0.1, "spoken": 0.008, "chat": 0.01, "reports": 0.002}),
    (4_500, {"formal": 0.76, "everyday": 0.1, "spoken": 0.06, "chat": 0.06, "reports": 0.02}),
    (1_500, {"formal": 0.56, "everyday": 0.1, "spoken": 0.15, "chat": 0.15, "reports": 0.04}),
)
CHECKPOINT_EVERY = 1000


def context_words(data: Path) -> WordIds:
    """Syllables only; every foreign word counts as its class."""
    rows = sources.lexicon(data, "syllable_freq")
    syllables = (model_key(row[0]) for row in rows if int(row[1]) >= 4 and Syllable.parse(row[0]).is_valid)
    return WordIds([*CLASSES, *dict.fromkeys(syllables)])


class _GatedBlock(nn.Module):
    """Products let one neighbour change what another means."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(HIDDEN)
        self.value, self.gate = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, HIDDEN)

    def forward(self, hidden: Tensor) -> Tensor:
        normal = self.norm(hidden)
        result: Tensor = hidden + self.value(normal) * self.gate(normal).relu()
        return result


class ContextNetwork(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.near = nn.Embedding(size, EMBEDDING)
        self.topic = nn.Embedding(size, EMBEDDING, padding_idx=BOUNDARY)
        self.word = nn.Embedding(size, OUTPUT)
        for table in (self.near, self.topic, self.word):
            table.weight.data *= 0.1
        self.first = nn.Linear((2 * NEAR + 1) * EMBEDDING, HIDDEN)
        self.blocks = nn.Sequential(_GatedBlock(), _GatedBlock())
        self.last = nn.Sequential(nn.LayerNorm(HIDDEN), nn.Linear(HIDDEN, OUTPUT))

    def forward(self, sides: Tensor) -> Tensor:
        """A vector whose product with `word` says how much the context favours that word."""
        count = (sides != BOUNDARY).sum((1, 2))[:, None] + 1
        topic = self.topic(sides).sum((1, 2)) / count.sqrt()
        hidden = self.first(torch.cat([self.near(sides[:, :, :NEAR]).flatten(1), topic], 1))
        vector: Tensor = self.last(self.blocks(hidden))
        return vector


class _Sampler:
    """Draws positions from a stream, the commonest words less often than they occur."""

    def __init__(self, stream: NDArray[np.int16], size: int) -> None:
        self.stream = stream.astype(np.int64)
        frequency = np.bincount(stream, minlength=size) / len(stream)
        self.keep = np.sqrt(3e-4 / (frequency + 1e-12)).clip(max=1)
        self.keep[: len(CLASSES)] *= 0.3
        self.drawn = frequency * self.keep + 1e-9

    def draw(self, count: int, rng: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        positions = rng.integers(len(self.stream), size=4 * count)
        positions = positions[rng.random(len(positions)) < self.keep[self.stream[positions]]][:count]
        return windows(self.stream, self.stream, positions), self.stream[positions]


class _Rivals:
    """For each word, itself and then the words that it is most often confused with."""

    def __init__(self, words: WordIds, drawn: NDArray[np.float64]) -> None:
        finder = CandidateFinder(dict.fromkeys(words.words[len(CLASSES) :], 1.0))
        self.ids = torch.arange(len(words.words))[:, None].repeat(1, RIVALS)
        self.priors = torch.full(self.ids.shape, -1e4)
        self.priors[:, 0] = torch.from_numpy(np.log(drawn))
        for own, word in enumerate(words.words[len(CLASSES) :], len(CLASSES)):
            chances = {words.ids[text]: chance for text, chance, _ in finder.find(word) if text in words.ids}
            same_letters = {other for other in chances if unaccent(words.words[other]) == unaccent(word)}
            threat = {
                other: drawn[other] * (chance + 0.003 * (other in same_letters)) for other, chance in chances.items()
            }
            for column, other in enumerate(sorted(threat, key=lambda other: -threat[other])[: RIVALS - 1], 1):
                self.ids[own, column], self.priors[own, column] = other, float(np.log(drawn[other]))

    def confuse(self, sides: Tensor) -> Tensor:
        """In use, a neighbour is sometimes wrong too."""
        return torch.where(torch.rand(sides.shape) < 0.02, self.ids[sides, torch.randint(1, 5, sides.shape)], sides)


def _loss(network: ContextNetwork, sides: Tensor, targets: Tensor, rivals: _Rivals) -> Tensor:
    """Tell each hidden word from its rivals and from others in the batch. The score becomes a mutual information."""
    sides = rivals.confuse(sides).masked_fill((torch.rand(sides.shape) < 0.02) & (sides != BOUNDARY), FOREIGN)
    vectors, others = network(sides).float(), targets[torch.randperm(len(targets))[:NEGATIVES]]
    close = (network.word(rivals.ids[targets]) * vectors[:, None]).sum(-1)
    distant = torch.cat([close[:, :1], (vectors @ network.word(others).T).float()], 1)
    first = torch.zeros_like(targets)
    loss = nn.functional.cross_entropy
    return loss(distant, first) + RIVAL_WEIGHT * loss(close + rivals.priors[targets], first)


def train_context(words: WordIds, registers: dict[str, Register], work: Path, seed: int) -> ContextNetwork:
    torch.manual_seed(seed)
    network = ContextNetwork(len(words.words))
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    checkpoint, done = work / "spelling-context.pt", 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["steps"]
    samplers = {name: _Sampler(encode(part.seen, words), len(words.words)) for name, part in registers.items()}
    rivals = _Rivals(words, np.sum([share * samplers[name].drawn for name, share in PHASES[1][-1].items()], 0))
    mixes = [mix for steps, mix in PHASES for _ in range(steps)]
    total, started = 0.0, time.monotonic()
    for step, mix in enumerate(mixes[done:], done + 1):
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(int(rng.integers(2**32)))
        drawn = [samplers[name].draw(round(share * BATCH), rng) for name, share in mix.items()]
        sides, targets = (torch.from_numpy(np.concatenate(part)) for part in zip(*drawn, strict=True))
        with fast_maths():
            loss = _loss(network, sides, targets, rivals)
        optimizer.param_groups[0]["lr"] = PEAK_RATE * min(step / 300, 1 - 0.98 * step / len(mixes))
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        total += loss.item()
        if step % CHECKPOINT_EVERY == 0:
            torch.save({"model": network.state_dict(), "optimizer": optimizer.state_dict(), "steps": step}, checkpoint)
            log.info("context step %d: loss %.3f, %.0f s", step, total / CHECKPOINT_EVERY, time.monotonic() - started)
            total = 0.0
    network.eval()
    return network

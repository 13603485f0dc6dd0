"""Train the context network."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tachy_models.training.fitting import fast_maths, resume, save_progress
from tachy_spelling.lexicon import BOUNDARY, CLASSES, FOREIGN, MARKER, PAUSE
from tachy_spelling.training.network import NEAR, ContextNetwork, Shape, windows
from tachy_spelling.training.start import start_from_counts
from tachy_spelling.training.streams import Stream
from tachy_spelling.training.units import Units

log = logging.getLogger(__name__)
PEAK_RATE = 3e-3
WARM_UP = 0.01  # of the training
DECAY_FROM = 0.2
OFTEN = 3e-4  # a word that is commoner than this is drawn less often than it occurs
CLASS_SHARE = 0.3
NEGATIVES = 512
DRAWN_CONTRASTS = 8
THREAT_POWER = 0.5
CONTRAST_WEIGHT = 2
# In use, a neighbour is sometimes wrong or unknown. In a message without marks, many are known only by their letters.
WRONG_NEIGHBOUR = 0.02
UNKNOWN_NEIGHBOUR = 0.02
BARE_MESSAGES = 0.3
BARE_NEIGHBOUR = 0.25
DOUBTED_NEIGHBOUR = 0.02
LIKELY_RIVALS = 4
RUN_ON_MESSAGES = 0.15  # those without punctuation
EPOCH = 500  # steps between checkpoints


class Phase(NamedTuple):
    until: float  # a share of the training
    mix: Mapping[str, float]  # each register's share of a batch


class Plan(NamedTuple):
    shape: Shape
    phases: Sequence[Phase]
    steps: int
    batch: int


class Examples:
    """Every word and phrase of some registers, to be drawn at random."""

    def __init__(
        self, streams: Mapping[str, Stream], units: Units, mix: Mapping[str, float], device: torch.device
    ) -> None:
        """Frequencies are those of text in which each register has its share in `mix`."""
        self.words = len(units.rivals) - len(units.phrases)
        self._lengths = torch.tensor([1] * self.words + list(map(len, units.phrases)), device=device)
        self.streams = {name: torch.from_numpy(stream).to(device) for name, stream in streams.items()}
        self._occurrences = {name: self._find(stream, units.phrases) for name, stream in self.streams.items()}
        self.frequencies = torch.full(self._lengths.shape, 1e-9, device=device)
        for name, (_, found) in self._occurrences.items():
            self.frequencies += mix[name] * found.bincount(minlength=len(self._lengths)) / len(found)
        self.wanted = (OFTEN / self.frequencies).sqrt().clamp(max=1)  # the share of each unit's places to draw
        self.wanted[: len(CLASSES)] *= CLASS_SHARE
        self._running_totals = {
            name: self.wanted[found].double().cumsum(0) for name, (_, found) in self._occurrences.items()
        }

    def draw(self, register: str, count: int) -> tuple[Tensor, Tensor]:
        """Windows, and the unit that each one hides."""
        totals = self._running_totals[register]
        chosen = torch.searchsorted(totals, torch.rand(count, dtype=totals.dtype, device=totals.device) * totals[-1])
        starts, units = (values[chosen].long() for values in self._occurrences[register])
        return windows(self.streams[register], starts, starts + self._lengths[units]), units

    def _find(self, stream: Tensor, phrases: list[list[int]]) -> tuple[Tensor, Tensor]:
        """The place and the unit of each occurrence."""
        starts = [(stream != MARKER).nonzero()[:, 0].int()]
        units = [stream[starts[0]].int()]
        is_opening = torch.zeros(self.words**2, dtype=torch.bool, device=stream.device)
        is_opening[[phrase[0] * self.words + phrase[1] for phrase in phrases]] = True
        openings = is_opening[stream[:-1].int() * self.words + stream[1:]].nonzero()[:, 0]
        first_words = stream[openings]
        for unit, phrase in enumerate(phrases, self.words):
            found = openings[first_words == phrase[0]]
            for offset, word in enumerate(phrase):
                found = found[stream[found + offset] == word]
            starts.append(found.int())
            units.append(torch.full_like(starts[-1], unit))
        return torch.cat(starts), torch.cat(units)


class Objective:
    """Tell the hidden unit from those that it is confused with, and from others in the batch.

    A unit's score is how much the context favours it, in nats, over its frequency.
    """

    def __init__(self, network: ContextNetwork, units: Units, examples: Examples) -> None:
        device = examples.wanted.device
        self._network = network
        self._words = examples.words
        self._log_drawn = (examples.frequencies * examples.wanted).log()
        self._rivals = torch.tensor(units.rivals, device=device)
        self._contrasts = torch.tensor(units.contrasts, device=device)
        weights = torch.tensor(units.contrast_weights, device=device).float()
        # A rare unit is seldom a threat, so it is drawn less and counts more when it is.
        odds = weights * (self._log_drawn[self._contrasts] * THREAT_POWER).exp() + 1e-12
        chances = odds / odds.sum(1, keepdim=True)
        self._running_chances = chances.cumsum(1)
        self._contrast_weights = weights / (chances * DRAWN_CONTRASTS)

    def losses(self, sides: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """That of guessing, and that of contrasting."""
        network = self._network
        places = self._contrast_places(targets)
        units = torch.cat([targets[:, None], self._contrasts[targets[:, None], places]], 1)
        others = targets[torch.randperm(len(targets), device=targets.device)[:NEGATIVES]]
        with fast_maths():
            vectors = network(self._blurred(_run_on(sides)) if network.training else sides)
            distant = (vectors @ network.unit(others).T).float()
        close = (network.unit(units) * vectors.float()[:, None]).sum(-1)
        guessing = torch.cat([close[:, :1], distant], 1).logsumexp(1) - close[:, 0]
        scores = close + self._log_drawn[units]
        mistakes = nn.functional.softplus(scores[:, 1:] - scores[:, :1])
        contrasting = (self._contrast_weights[targets[:, None], places] * mistakes).sum(1)
        return guessing.mean(), contrasting.mean()

    def _contrast_places(self, targets: Tensor) -> Tensor:
        """Evenly spaced draws, which repeat less than independent ones."""
        offsets = torch.rand(len(targets), 1, device=targets.device)
        points = (torch.arange(DRAWN_CONTRASTS, device=targets.device) + offsets) / DRAWN_CONTRASTS
        places = torch.searchsorted(self._running_chances[targets], points)
        return places.clamp(max=self._contrasts.shape[1] - 1)

    def _blurred(self, sides: Tensor) -> Tensor:
        """Only the near neighbours, since the others give no more than the topic."""
        near = sides[:, :, :NEAR]
        chance = torch.rand(near.shape, device=near.device)
        is_word = near >= len(CLASSES)
        wrong = self._rivals[near, torch.randint_like(near, LIKELY_RIVALS)]
        near = torch.where((chance < WRONG_NEIGHBOUR) & (wrong >= len(CLASSES)), wrong, near)
        near = near.masked_fill((chance > 1 - UNKNOWN_NEIGHBOUR) & is_word, FOREIGN)
        is_bare_message = torch.rand(len(near), 1, 1, device=near.device) < BARE_MESSAGES
        is_bare = torch.rand_like(chance) < torch.where(is_bare_message, BARE_NEIGHBOUR, DOUBTED_NEIGHBOUR)
        near = torch.where(is_bare & is_word, near + self._words, near)
        return torch.cat([near, sides[:, :, NEAR:]], 2)


def _run_on(sides: Tensor) -> Tensor:
    """Take the punctuation out of some windows, and move the farther words up."""
    is_run_on = torch.rand(len(sides), 1, 1, device=sides.device) < RUN_ON_MESSAGES
    is_dropped = is_run_on & ((sides == BOUNDARY) | (sides == PAUSE))
    order = is_dropped.int().argsort(dim=-1, stable=True)
    return sides.masked_fill(is_dropped, MARKER).gather(-1, order)


def train_context(examples: Examples, units: Units, plan: Plan, checkpoint: Path) -> ContextNetwork:
    network = ContextNetwork(plan.shape, torch.tensor(units.rows), len(units.rivals))
    network.to(examples.wanted.device)
    start_from_counts(network, list(examples.streams.values()), units)
    objective = Objective(network, units, examples)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    started = time.monotonic()
    totals = torch.zeros(2, device=examples.wanted.device)
    done = resume(checkpoint, network, optimizer) * EPOCH
    seed = torch.initial_seed()
    for step in range(done + 1, plan.steps + 1):
        torch.manual_seed(seed + step)  # so that a resumed run draws what an unbroken one would
        progress = step / (plan.steps + 1)
        mix = next(phase.mix for phase in plan.phases if progress < phase.until)
        drawn = [examples.draw(name, round(share * plan.batch)) for name, share in mix.items()]
        guessing, contrasting = objective.losses(*(torch.cat(parts) for parts in zip(*drawn, strict=True)))
        optimizer.zero_grad()
        torch.autograd.backward(guessing + CONTRAST_WEIGHT * contrasting)
        optimizer.param_groups[0]["lr"] = PEAK_RATE * min(progress / WARM_UP, 1, (1 - progress) / (1 - DECAY_FROM))
        optimizer.step()
        totals += torch.stack([guessing, contrasting]).detach()
        if step % EPOCH == 0:
            losses = (totals / EPOCH).tolist()
            log.info("context step %d/%d: losses %s, %.0f s", step, plan.steps, losses, time.monotonic() - started)
            totals.zero_()
            save_progress(checkpoint, network, optimizer, step // EPOCH)
    network.eval()
    return network

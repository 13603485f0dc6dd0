"""Train the context network on text, and on a teacher's guesses."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tachy_spelling.lexicon import CLASSES, FOREIGN, MARKER
from tachy_spelling.training.network import ContextNetwork, Shape, windows
from tachy_spelling.training.streams import Stream
from tachy_spelling.training.teacher import Guesses, draw
from tachy_spelling.training.units import Units

log = logging.getLogger(__name__)
TEACHER = "teacher"  # in a mix, beside the registers
PEAK_RATE = 4e-3
WARM_UP = 0.02  # of the training
DECAY_FROM = 0.4
OFTEN = 3e-4  # a word that is commoner than this is drawn less often than it occurs
CLASS_SHARE = 0.3
CONTRAST_WEIGHT = 1.5
# In use, a neighbour is sometimes wrong or unknown. In a message without marks, many are known only by their letters.
WRONG_NEIGHBOUR = 0.02
UNKNOWN_NEIGHBOUR = 0.02
BARE_MESSAGES = 0.35
BARE_NEIGHBOUR = 0.35
DOUBTED_NEIGHBOUR = 0.03
# The text still has typos. Once the network knows enough, a word may be learned as the one that it is a slip for.
TYPO_RATE = 0.4  # relative to the error model
DOUBT_FROM = 0.35  # of the training
REPORTS = 10


class Phase(NamedTuple):
    until: float  # a share of the training
    mix: Mapping[str, float]  # each register's share of a batch


class Plan(NamedTuple):
    shape: Shape
    phases: Sequence[Phase]
    steps: int
    batch: int
    seconds: float  # if the steps would take longer, there are fewer of them


class Examples:
    """Every word and phrase of some registers, to be drawn at random."""

    def __init__(self, streams: Mapping[str, Stream], units: Units, device: torch.device) -> None:
        self.words = len(units.rivals) - len(units.phrases)
        self._lengths = torch.tensor([1] * self.words + list(map(len, units.phrases)), device=device)
        self._streams = {name: torch.from_numpy(stream).to(device) for name, stream in streams.items()}
        self._occurrences = {name: self._find(stream, units.phrases) for name, stream in self._streams.items()}
        counts = [found.bincount(minlength=len(self._lengths)) for _, found in self._occurrences.values()]
        self.frequencies = torch.stack([count / count.sum() for count in counts]).mean(0) + 1e-9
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
        return windows(self._streams[register], starts, starts + self._lengths[units]), units

    def _find(self, stream: Tensor, phrases: list[list[int]]) -> tuple[Tensor, Tensor]:
        """The place and the unit of each occurrence."""
        starts = [(stream != MARKER).nonzero()[:, 0].int()]
        units = [stream[starts[0]].int()]
        for unit, phrase in enumerate(phrases, self.words):
            found = (stream[: -len(phrase)] == phrase[0]).nonzero()[:, 0]
            for offset, word in enumerate(phrase):
                found = found[stream[found + offset] == word]
            starts.append(found.int())
            units.append(torch.full_like(starts[-1], unit))
        return torch.cat(starts), torch.cat(units)


class Objective:
    """Guess the hidden unit among all, and above all tell it from those that it is confused with."""

    def __init__(self, network: ContextNetwork, units: Units, examples: Examples) -> None:
        device = examples.wanted.device
        self._network = network
        self._words = examples.words
        self._log_wanted = examples.wanted.log()
        self._rivals = torch.tensor(units.rivals, device=device)
        self._log_slips = (TYPO_RATE * torch.tensor(units.rival_chances, device=device).float()).log()
        self._contrasts = torch.tensor(units.contrasts, device=device)
        self._contrast_weights = torch.tensor(units.contrast_weights, device=device).float()

    def on_text(self, sides: Tensor, targets: Tensor, *, doubts_text: bool) -> tuple[Tensor, Tensor]:
        """The loss of guessing, and that of contrasting."""
        scores = self._scores(sides)
        if doubts_text:
            targets = self._as_meant(scores.detach(), targets)
        return nn.functional.cross_entropy(scores, targets), self._contrast(scores, targets)

    def on_guesses(self, guesses: Guesses, count: int) -> tuple[Tensor, Tensor]:
        chosen = torch.randint(len(guesses.sides), (count,), device=guesses.sides.device)
        taught = guesses.states[chosen].float() @ guesses.weights.T + guesses.biases + self._log_wanted[guesses.words]
        scores = self._scores(guesses.sides[chosen].long())
        guessing = nn.functional.cross_entropy(scores[:, guesses.words], taught.softmax(-1))
        is_known = torch.zeros_like(self._log_wanted).index_fill(0, guesses.words, 1)
        return guessing, self._contrast(scores, guesses.words[draw(taught)], is_known)

    def _scores(self, sides: Tensor) -> Tensor:
        """For every unit. Adding how often each is drawn lets the network itself learn how often each occurs."""
        network = self._network
        with torch.autocast("cuda", torch.bfloat16, enabled=sides.is_cuda):
            vectors = network(self._blurred(sides) if network.training else sides)
            scores = nn.functional.linear(vectors, network.unit.weight, network.unit_bias + self._log_wanted)
        return scores.float()

    def _blurred(self, sides: Tensor) -> Tensor:
        chances = torch.rand(3, *sides.shape, device=sides.device)
        is_word = sides >= len(CLASSES)
        wrong = self._rivals[sides, torch.randint_like(sides, 4)]
        sides = torch.where((chances[0] < WRONG_NEIGHBOUR) & (wrong >= len(CLASSES)), wrong, sides)
        sides = sides.masked_fill((chances[1] < UNKNOWN_NEIGHBOUR) & is_word, FOREIGN)
        is_bare_message = torch.rand(len(sides), 1, 1, device=sides.device) < BARE_MESSAGES
        is_bare = chances[2] < torch.where(is_bare_message, BARE_NEIGHBOUR, DOUBTED_NEIGHBOUR)
        return torch.where(is_bare & is_word, sides + self._words, sides)

    def _as_meant(self, scores: Tensor, targets: Tensor) -> Tensor:
        options = torch.cat([targets[:, None], self._rivals[targets]], 1)
        likelihoods = scores.gather(1, options) - self._log_wanted[options]
        likelihoods[:, 1:] += self._log_slips[targets]
        return options.gather(1, draw(likelihoods)[:, None])[:, 0]

    def _contrast(self, scores: Tensor, targets: Tensor, is_known: Tensor | None = None) -> Tensor:
        others = self._contrasts[targets]
        weights = self._contrast_weights[targets]
        if is_known is not None:
            weights = weights * is_known[others]
        chosen = scores.gather(1, torch.cat([targets[:, None], others], 1))
        return (weights * nn.functional.softplus(chosen[:, 1:] - chosen[:, :1])).sum(1).mean()


def train_context(examples: Examples, units: Units, guesses: Guesses | None, plan: Plan) -> ContextNetwork:
    network = ContextNetwork(plan.shape, torch.tensor(units.rows), len(units.rivals))
    network.to(examples.wanted.device)
    network.unit_bias.data = examples.frequencies.log() - examples.frequencies.log().mean()
    objective = Objective(network, units, examples)
    optimizers = _optimizers(network)
    started = time.monotonic()
    step = 0
    reported = 0
    while True:
        progress = max(step / plan.steps, (time.monotonic() - started) / plan.seconds)
        if progress >= 1:
            break
        mix = next(phase.mix for phase in plan.phases if progress < phase.until)
        drawn = [examples.draw(name, round(share * plan.batch)) for name, share in mix.items() if name != TEACHER]
        sides, targets = (torch.cat(parts) for parts in zip(*drawn, strict=True))
        guessing, contrasting = objective.on_text(sides, targets, doubts_text=progress > DOUBT_FROM)
        loss = guessing + CONTRAST_WEIGHT * contrasting
        if guesses and mix.get(TEACHER):
            taught, contrasted = objective.on_guesses(guesses, round(mix[TEACHER] * plan.batch))
            loss = torch.lerp(loss, taught + CONTRAST_WEIGHT * contrasted, mix[TEACHER])
        network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = PEAK_RATE * min(progress / WARM_UP, 1, (1 - progress) / (1 - DECAY_FROM))
            optimizer.step()
        step += 1
        if progress * REPORTS >= reported + 1:
            reported += 1
            log.info("context step %d: losses %.3f and %.3f", step, guessing.item(), contrasting.item())
    log.info("context: %d steps of %d in %.0f s", step, plan.batch, time.monotonic() - started)
    network.eval()
    return network


def _optimizers(network: ContextNetwork) -> list[torch.optim.Optimizer]:
    """Muon learns the layers in fewer steps, but does not suit tables."""
    layers = [module.weight for module in network.modules() if isinstance(module, nn.Linear)]
    others = [weight for weight in network.parameters() if all(weight is not layer for layer in layers)]
    return [
        torch.optim.Muon(layers, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    ]

"""The training loop that every tagger shares."""

import logging
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn

from tachy_toolkit.terminal import with_progress

log = logging.getLogger(__name__)
WARM_UP = 0.06


class HasTokens(Protocol):
    @property
    def tokens(self) -> list[str]: ...


Example = TypeVar("Example", bound=HasTokens)


def fast_maths() -> torch.autocast:
    """Multiply in bfloat16 where the processor has instructions for it, which is up to four times as fast."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def batches(examples: Sequence[Example], size: int) -> list[list[Example]]:
    """Batches of equally long examples, so that no tagger needs padding or masks."""
    by_length: dict[int, list[Example]] = defaultdict(list)
    for example in examples:
        by_length[len(example.tokens)].append(example)
    return [group[at : at + size] for group in by_length.values() for at in range(0, len(group), size)]


def fit(
    model: nn.Module,
    groups: list[dict[str, Any]],
    draw: Callable[[random.Random], Sequence[Example]],
    loss_of: Callable[[list[Example]], Tensor],
    *,
    epochs: int,
    batch_size: int,
    seed: int,
    checkpoint: Path,
) -> None:
    """Train on a fresh draw of examples each epoch, resuming from `checkpoint` if it exists.

    `groups` are AdamW parameter groups; `loss_of` returns the summed loss of a batch.
    """
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    peaks = [group["lr"] for group in optimizer.param_groups]
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["epochs"]
    model.train()
    for epoch in range(done, epochs):
        rng, started, total = random.Random(f"{seed}/{epoch}"), time.monotonic(), 0.0
        torch.manual_seed(rng.getrandbits(32))
        examples = list(draw(rng))
        rng.shuffle(examples)
        steps = batches(examples, batch_size)
        rng.shuffle(steps)
        for step, batch in enumerate(with_progress(steps, f"{checkpoint.stem} epoch {epoch + 1}/{epochs}")):
            progress = (epoch + step / len(steps)) / epochs
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            with fast_maths():
                loss = loss_of(batch)
            optimizer.zero_grad()
            torch.autograd.backward(loss / batch_size)
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
            total += loss.item()
        partial = checkpoint.with_suffix(".partial")
        torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epochs": epoch + 1}, partial)
        partial.replace(checkpoint)
        seconds = time.monotonic() - started
        log.info(
            "%s epoch %d/%d: loss %.3f, %.0f s", checkpoint.stem, epoch + 1, epochs, total / len(examples), seconds
        )
    model.eval()


def cached(path: Path, compute: Callable[[], Any]) -> Any:
    """Keep a slow step's tensors in the work folder, so that a second run can skip it."""
    if not path.exists():
        torch.save(compute(), path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)
    return torch.load(path, weights_only=True)

"""The training loop that every network shares. It runs on a GPU if there is one."""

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
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.backends.cuda.enable_cudnn_sdp(False)  # it would plan anew for each shape of batch
WARM_UP = 0.06  # the share of the steps in which the learning rate rises
LARGEST_GRADIENT = 5.0


class HasTokens(Protocol):
    @property
    def tokens(self) -> list[str]: ...


Example = TypeVar("Example", bound=HasTokens)
Batch = TypeVar("Batch")


def fast_maths() -> torch.autocast:
    """Multiply in bfloat16 where there are instructions for it, which is up to four times as fast."""
    if DEVICE.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def batches(examples: Sequence[Example], size: int, most_tokens: int = 100_000) -> list[list[Example]]:
    """Batches of equally long examples, so that no tagger needs padding or masks."""
    by_length: dict[int, list[Example]] = defaultdict(list)
    for example in examples:
        by_length[len(example.tokens)].append(example)
    found = []
    for length, group in by_length.items():
        rows = max(min(size, most_tokens // max(length, 1)), 1)
        found += [group[at : at + rows] for at in range(0, len(group), rows)]
    return found


def fit(
    model: nn.Module,
    groups: list[dict[str, Any]],
    draw: Callable[[random.Random], Sequence[Batch]],
    loss_of: Callable[[Batch], Tensor],
    *,
    epochs: int,
    seed: int,
    checkpoint: Path,
) -> None:
    """Train on a fresh draw of batches each epoch, resuming from `checkpoint` if it exists.

    `groups` are AdamW parameter groups. The model is left on DEVICE.
    """
    model.to(DEVICE)
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    done = resume(checkpoint, model, optimizer)
    model.train()
    for epoch in range(done, epochs):
        rng = random.Random(f"{seed}/{epoch}")
        torch.manual_seed(rng.getrandbits(32))
        steps = list(draw(rng))
        rng.shuffle(steps)
        label = f"{checkpoint.stem} epoch {epoch + 1}/{epochs}"
        started = time.monotonic()
        total = torch.zeros((), device=DEVICE)
        for step, batch in enumerate(with_progress(steps, label)):
            progress = (epoch + step / len(steps)) / epochs
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            with fast_maths():
                loss = loss_of(batch)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), LARGEST_GRADIENT)
            optimizer.step()
            total += loss.detach()
        save_progress(checkpoint, model, optimizer, epoch + 1)
        log.info("%s: loss %.3f, %d steps, %.0f s", label, total / len(steps), len(steps), time.monotonic() - started)
    model.eval()


def save_progress(checkpoint: Path, model: nn.Module, optimizer: torch.optim.Optimizer, epochs: int) -> None:
    _save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epochs": epochs}, checkpoint)


def resume(checkpoint: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """Restore what `save_progress` kept, if anything, and return the number of finished epochs."""
    if not checkpoint.exists():
        return 0
    state = torch.load(checkpoint, DEVICE, weights_only=True)
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    epochs: int = state["epochs"]
    return epochs


def _save(content: Any, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(content, partial)
    partial.replace(path)


def cached(path: Path, compute: Callable[[], Any]) -> Any:
    """Keep a slow step's tensors and plain data in the work folder, so that a second run can skip it."""
    if not path.exists():
        _save(compute(), path)
    return torch.load(path, "cpu", weights_only=True)

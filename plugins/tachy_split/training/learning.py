"""Train the splitter: a pretrained teacher on the labels, and a small student on those and the teacher's answers."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models.training.fitting import DEVICE, fast_maths, fit
from tachy_models.training.pretrained import Pretrained
from tachy_split.boundaries import FAINT
from tachy_split.sequence import ASKS, FIRST_SLOT
from tachy_split.training.lessons import Lesson
from tachy_split.training.network import SplitNetwork

Draw = Callable[[random.Random], Sequence[Lesson]]
HEADS_RATE = 1e-3
LABEL_SHARE = 0.4  # where a tag is known, it counts for this much beside the teacher's answer


class Schedule(NamedTuple):
    epochs: int
    rate: float
    batch: int  # messages


def train(network: SplitNetwork, draw: Draw, schedule: Schedule, checkpoint: Path, seed: int) -> None:
    encoder = network.tagger.encoder
    groups: list[dict[str, Any]] = [{"params": list(network.parameters()), "lr": schedule.rate}]
    if isinstance(encoder, Pretrained):
        groups = [*encoder.groups(schedule.rate), {"params": network.heads(), "lr": HEADS_RATE}]
    fit(
        network,
        groups,
        draw,
        lambda lesson: network.loss(lesson.to(DEVICE)) / schedule.batch,
        epochs=schedule.epochs,
        seed=seed,
        checkpoint=checkpoint,
    )


@torch.no_grad()
def taught(teacher: SplitNetwork, lesson: Lesson) -> Lesson:
    """The same messages with the teacher's answers, which also say how doubtful each tag is."""
    lesson = lesson.to(DEVICE)
    with fast_maths():
        scores, pointers = teacher(lesson.features)
    in_message = (lesson.features[..., -1:] == 0).expand_as(scores)
    tags = scores.sigmoid() * in_message
    tags = torch.where(lesson.is_known, tags.lerp(lesson.tags.float(), LABEL_SHARE), tags)
    needs = tags[..., FIRST_SLOT:ASKS].transpose(1, 2).repeat_interleave(2, 1)  # [message, pointer, token]
    needed = (needs > FAINT).nonzero().T
    sources = pointers[tuple(needed)].softmax(-1) * needs[tuple(needed)][:, None]
    return Lesson(lesson.features, tags.half(), in_message, needed, sources.half())

"""Train the splitter: a pretrained teacher on the labels, and a small student on those and the teacher's answers."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from tachy_models.training.fitting import batches, cached, fast_maths, fit
from tachy_models.training.teacher import LARGE, SMALL, Teacher
from tachy_split.sequence import FIRST_SLOT
from tachy_split.training.network import SplitNetwork, Targets, targets
from tachy_split.training.tags import Tagged
from tachy_toolkit.terminal import with_progress

TEACHER_RATES = {SMALL: (2.5e-4, 1.5e-3), LARGE: (1e-4, 1e-3)}
FAINT = 0.03  # the teacher's pointers are kept only for slots likelier than this


class Lesson(NamedTuple):
    """A message with its own tags, or with the teacher's answer: tag chances, and sparse pointer chances."""

    tagged: Tagged
    answer: tuple[Tensor, Tensor, Tensor] | None = None

    @property
    def tokens(self) -> list[str]:
        return self.tagged.tokens


def train_teacher(
    draw: Callable[[random.Random], Sequence[Tagged]], epochs: int, work: Path, seed: int, pretrained: str = SMALL
) -> SplitNetwork:
    torch.manual_seed(seed)
    network = SplitNetwork(teacher := Teacher(pretrained))
    own_rate, heads_rate = TEACHER_RATES[pretrained]
    fit(
        network,
        [*teacher.groups(own_rate), {"params": network.heads(), "lr": heads_rate}],
        draw,
        lambda batch: network.loss(batch, targets(batch)),
        epochs=epochs,
        batch_size=32,
        seed=seed,
        checkpoint=work / "split-teacher.pt",
    )
    return network


def taught_lessons(teacher: SplitNetwork, messages: Callable[[], list[Tagged]], work: Path) -> list[Lesson]:
    answers = cached(work / "split-taught.pt", lambda: _answers(teacher, messages()))
    return [
        Lesson(Tagged(tokens, first), (tags[row], slots[row], pointers[row]))
        for sentences, firsts, tags, slots, every_pointer in answers
        for pointers in [every_pointer.split(slots.sum((1, 2)).tolist())]
        for row, (tokens, first) in enumerate(zip(sentences, firsts, strict=True))
    ]


def _answers(
    teacher: SplitNetwork, messages: list[Tagged]
) -> list[tuple[list[list[str]], list[int], Tensor, Tensor, Tensor]]:
    """For each batch: its messages, tag chances, the pointers that matter, and those pointers' chances."""
    answers = []
    with torch.no_grad(), fast_maths():
        for batch in with_progress(batches(messages, 48), "the teacher labels new messages"):
            scores, pointers = teacher.score(batch)
            firsts = [tagged.first for tagged in batch]
            tags = scores.sigmoid() * (torch.arange(scores.shape[1]) >= torch.tensor(firsts)[:, None])[..., None]
            weights = tags[..., FIRST_SLOT:].transpose(1, 2).repeat_interleave(2, 1)
            wanted = weights > FAINT
            chances = pointers[wanted].softmax(-1) * weights[wanted][:, None]
            answers.append(([tagged.tokens for tagged in batch], firsts, tags, wanted, chances))
    return answers


def train_student(
    network: SplitNetwork,
    draw: Callable[[random.Random], Sequence[Lesson]],
    epochs: int,
    rate: float,
    work: Path,
    seed: int,
) -> None:
    fit(
        network,
        [{"params": list(network.parameters()), "lr": rate}],
        draw,
        lambda batch: network.loss([lesson.tagged for lesson in batch], _targets(batch)),
        epochs=epochs,
        batch_size=64,
        seed=seed,
        checkpoint=work / "split-student.pt",
    )


def _targets(batch: list[Lesson]) -> Targets:
    wanted = targets([lesson.tagged for lesson in batch])
    for row, lesson in enumerate(batch):
        if lesson.answer:
            tags, slots, pointers = lesson.answer
            wanted.tags[row], wanted.pointers[row][slots] = tags, pointers
    return wanted

"""Build the split model: fine-tune the teacher, then train the student on labels and on the teacher's answers."""

import random
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from tachy_split.sequence import FIRST_SLOT
from training.export import write_tagger
from training.fitting import batches, cached, fit
from training.split.examples import Messages
from training.split.network import SplitNetwork, Targets, targets
from training.split.tags import Tagged
from training.split.transfer import unlabelled
from training.student import Student, choose_words
from training.teacher import Teacher

EPOCHS, COMPOSED_EACH_EPOCH, TAUGHT, TAUGHT_EACH_EPOCH = 12, 12_000, 60_000, 20_000
FAINT = 0.03  # the teacher's pointers are kept only for slots likelier than this


class Lesson(NamedTuple):
    """A message with its own tags, or with the teacher's answer: tag chances, and sparse pointer chances."""

    tagged: Tagged
    answer: tuple[Tensor, Tensor, Tensor] | None = None

    @property
    def tokens(self) -> list[str]:
        return self.tagged.tokens


def train_teacher(messages: Messages, work: Path, seed: int) -> SplitNetwork:
    torch.manual_seed(seed)
    network = SplitNetwork(Teacher())
    fit(
        network,
        [*network.encoder.groups(2.5e-4), {"params": list(network.heads.parameters()), "lr": 1.5e-3}],
        lambda rng: messages.draw(rng, composed=5000),
        lambda batch: network.loss(batch, targets(batch)),
        epochs=3,
        batch_size=24,
        seed=seed,
        checkpoint=work / "split-teacher.pt",
    )
    return network


@torch.no_grad()
def _answers(teacher: SplitNetwork, messages: list[Tagged]) -> list[tuple[list[str], int, Tensor, Tensor, Tensor]]:
    answers = []
    for batch in batches(messages, 48):
        for tagged, scores, pointers in zip(batch, *teacher.score(batch), strict=True):
            tags = scores.sigmoid()
            tags[: tagged.first] = 0
            weights = tags[:, FIRST_SLOT:].T.repeat_interleave(2, 0)
            wanted = weights > FAINT
            answers.append(
                (tagged.tokens, tagged.first, tags, wanted, pointers[wanted].softmax(-1) * weights[wanted, None])
            )
    return answers


def _targets(batch: list[Lesson]) -> Targets:
    wanted = targets([lesson.tagged for lesson in batch])
    for row, lesson in enumerate(batch):
        if lesson.answer:
            tags, slots, pointers = lesson.answer
            wanted.tags[row], wanted.pointers[row][slots] = tags, pointers
    return wanted


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    messages = Messages(data)
    teacher = train_teacher(messages, work, seed)
    answers = cached(
        work / "split-taught.pt", lambda: _answers(teacher, unlabelled(messages, data, TAUGHT, random.Random(seed)))
    )
    taught = [Lesson(Tagged(tokens, first, set(), set(), {}), tuple(answer)) for tokens, first, *answer in answers]

    torch.manual_seed(seed)
    sentences = [tagged.tokens for tagged in messages.written] + [text.split() for text in messages.commands]
    student = Student(choose_words(data, sentences), size=128, hidden=128, dropout=0.2)
    network = SplitNetwork(student)
    fit(
        network,
        [{"params": list(network.parameters()), "lr": 3e-3}],
        lambda rng: [*map(Lesson, messages.draw(rng, COMPOSED_EACH_EPOCH)), *rng.sample(taught, TAUGHT_EACH_EPOCH)],
        lambda batch: network.loss([lesson.tagged for lesson in batch], _targets(batch)),
        epochs=EPOCHS,
        batch_size=48,
        seed=seed,
        checkpoint=work / "split-student.pt",
    )
    write_tagger(output, "split", network, student, ["tags", "pointers"], {})

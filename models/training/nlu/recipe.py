"""Build the NLU model: fine-tune the teacher, then train the student on labels and on the teacher's answers."""

import random
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from tachy_models import write_folder
from tachy_models.training.export import tagger_files
from tachy_models.training.fitting import batches, cached, fast_maths, fit
from tachy_models.training.teacher import Teacher
from training import sources
from training.nlu.examples import Massive, Utterance
from training.nlu.network import NluNetwork
from training.nlu.transfer import OutOfScope, unlabelled
from training.students import new_student

EPOCHS, TAUGHT_EACH_EPOCH, WRITTEN_EACH_EPOCH = 30, 14_000, 10_000
WRITERS_SHARE = 0.5  # of a written request's intent; the teacher, which knows MASSIVE's habits, gives the rest
SMOOTHING = 0.05
SHARPNESS = 1.2  # multiplies the logits in the shipped model, which undoes the smoothing and calibrates the confidence


class Lesson(NamedTuple):
    """Words, with the distributions over intents and tags that the student should give."""

    tokens: list[str]
    intent: Tensor
    tags: Tensor


def train_teacher(massive: Massive, work: Path, seed: int) -> NluNetwork:
    torch.manual_seed(seed)
    network = NluNetwork(Teacher(), massive.intents, massive.tags)
    fit(
        network,
        [*network.encoder.groups(2e-4), {"params": list(network.heads.parameters()), "lr": 2e-3}],
        lambda rng: batches(massive.draw(rng, varied=0.35), 32),
        lambda batch: network.loss([utterance.tokens for utterance in batch], *network.targets(batch)) / 32,
        epochs=5,
        seed=seed,
        checkpoint=work / "nlu-teacher.pt",
    )
    return network


@torch.no_grad()
@fast_maths()
def _taught(
    teacher: NluNetwork, utterances: list[Utterance], own_share: float = 0
) -> list[tuple[list[str], Tensor, Tensor]]:
    lessons: list[tuple[list[str], Tensor, Tensor]] = []
    for batch in batches(utterances, 64):
        sentences = [utterance.tokens for utterance in batch]
        intents, tags = teacher.score(sentences)
        intents = (intents / 1.3).softmax(-1)
        intents = intents.lerp(teacher.targets(batch)[0], own_share) if own_share else intents
        lessons += zip(sentences, intents, tags.softmax(-1).half(), strict=True)
    return lessons


def _labelled(network: NluNetwork, utterances: list[Utterance]) -> list[Lesson]:
    lessons = []
    for batch in batches(utterances, 256):
        intents, tags = network.targets(batch)
        intents = intents * (1 - SMOOTHING) + SMOOTHING / intents.shape[1]
        # An out-of-scope sentence may well hold a date or a place, so it says nothing about tags.
        lessons += [
            Lesson(u.tokens, i, t.half() * bool(u.intent)) for u, i, t in zip(batch, intents, tags, strict=True)
        ]
    return lessons


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    massive, out_of_scope = Massive(data, sources.massive(data)), OutOfScope(data)
    teacher = train_teacher(massive, work, seed)
    answers = cached(work / "nlu-taught.pt", lambda: _taught(teacher, unlabelled(massive, data, random.Random(seed))))
    taught = [Lesson(*answer) for answer in answers]
    commands = Massive(data, sources.written_commands()).draw(random.Random(seed), varied=0.3)
    answers = cached(work / "nlu-written.pt", lambda: _taught(teacher, commands, WRITERS_SHARE))
    written = [Lesson(*answer) for answer in answers]

    torch.manual_seed(seed)
    student = new_student(data, (lesson.tokens for lesson in taught + written), dropout=0.25)
    network = NluNetwork(student, massive.intents, massive.tags)

    def draw(rng: random.Random) -> list[list[Lesson]]:
        labelled = _labelled(network, massive.draw(rng, varied=0.5) + out_of_scope.draw(rng))
        return batches(labelled + rng.sample(taught, TAUGHT_EACH_EPOCH) + rng.sample(written, WRITTEN_EACH_EPOCH), 64)

    def loss(batch: list[Lesson]) -> Tensor:
        sentences, intents, tags = zip(*batch, strict=True)
        return network.loss(sentences, torch.stack(intents), torch.stack([row.float() for row in tags])) / 64

    groups = [{"params": list(network.parameters()), "lr": 3e-3}]
    fit(network, groups, draw, loss, epochs=EPOCHS, seed=seed, checkpoint=work / "nlu-student.pt")
    network.sharpness = SHARPNESS
    labels = {"intents": massive.intents, "slots": massive.slots}
    write_folder(output, "nlu", tagger_files(network, ["intents", "tags"], labels))

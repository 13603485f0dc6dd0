"""Build the NLU model: go on training the shipped encoder, on labels and on a teacher's answers."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from tachy_models import ModelFolder, record_data, write_folder
from tachy_models.training.export import tagger_files
from tachy_models.training.fitting import DEVICE, batches, cached, fit
from tachy_models.training.student import feature_tensor, repeated_words
from training import sources
from training.encoder.restoring import restored_student
from training.nlu import transfer
from training.nlu.examples import Massive
from training.nlu.lessons import Lesson, Targets, labelled
from training.nlu.network import NluNetwork
from training.nlu.teacher import taught, trained_teacher

EPOCHS = 20
BATCH = 128  # sentences
RATE = 4e-3
DROPOUT = 0.25
VARIED = 0.5  # the share of the requests that are varied
WRITERS_SHARE = 0.5  # of a written command's intent; the teacher, which knows MASSIVE's habits, gives the rest
ALTERED_DRAWS = 4  # of MASSIVE, for the teacher to label
# In each epoch: how often MASSIVE is drawn, and the share of each other kind of lesson.
MASSIVE_DRAWS = 2
COMMANDS_SHARE = 0.45
UNLABELLED_SHARE = 0.15
OUT_OF_SCOPE_SHARE = 0.14
SHARPNESS = 1.15  # multiplies the shipped model's logits, which undoes the smoothing and calibrates the confidence


def _teach(massive: Massive, data: Path, work: Path, seed: int) -> list[list[tuple[object, ...]]]:
    """The lessons of the written commands, and those of sentences with no label, as plain tuples."""
    rng = random.Random(seed)
    teacher = trained_teacher(sources.massive(data), work / "nlu-teacher", seed)
    written = Massive(data, [row for row in sources.written_commands() if row["intent"] in massive.intents])
    requests = [request for _ in range(ALTERED_DRAWS) for request in massive.draw(rng, VARIED)]
    commands = taught(teacher, written.draw(rng, VARIED), WRITERS_SHARE)
    unlabelled = taught(teacher, transfer.nearby(data) + transfer.altered(requests, data, rng), own_share=0)
    return [list(map(tuple, commands)), list(map(tuple, unlabelled))]


def _some(lessons: Sequence[Lesson], share: float, rng: random.Random) -> list[Lesson]:
    return rng.sample(lessons, int(share * len(lessons)))


def build(data: Path, output: Path, work: Path, seed: int, epochs: int = EPOCHS) -> None:
    encoder = ModelFolder("encoder")
    record_data(encoder.path / "tagger.onnx")
    massive = Massive(data, sources.massive(data))
    stored = cached(work / "nlu-taught.pt", lambda: _teach(massive, data, work, seed))
    commands, unlabelled = ([Lesson(*fields) for fields in kind] for kind in stored)
    out_of_scope = labelled(transfer.out_of_scope(data, random.Random(seed)))

    torch.manual_seed(seed)
    student = restored_student(encoder, DROPOUT)
    student.add_words(repeated_words(request.tokens for request in massive.draw(random.Random(seed), varied=1)))
    network = NluNetwork(student, massive)
    targets = Targets(massive)

    def draw(rng: random.Random) -> list[list[Lesson]]:
        lessons = labelled(request for _ in range(MASSIVE_DRAWS) for request in massive.draw(rng, VARIED))
        lessons += _some(commands, COMMANDS_SHARE, rng)
        lessons += _some(unlabelled, UNLABELLED_SHARE, rng)
        lessons += _some(out_of_scope, OUT_OF_SCOPE_SHARE, rng)
        rng.shuffle(lessons)
        return batches(lessons, BATCH)

    def loss(lessons: list[Lesson]) -> Tensor:
        features = feature_tensor(student.features, [lesson.tokens for lesson in lessons], [0] * len(lessons))
        return network.loss(features.to(DEVICE), targets.intents(lessons), targets.tags(lessons)) / BATCH

    groups = [{"params": list(network.parameters()), "lr": RATE}]
    fit(network, groups, draw, loss, epochs=epochs, seed=seed, checkpoint=work / "nlu-student.pt")
    network.cpu().sharpness = SHARPNESS
    names = {"intents": massive.intents, "slots": massive.slots}
    write_folder(output, "nlu", tagger_files(network, ["intents", "tags"], names))

"""Build the split model: train its two networks, and calibrate them on domains that they have not seen.

The first starts from pretrained word vectors, and the second from the shipped encoder, so they err in different places.
"""

import random
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models import ModelFolder, record_data, record_pretrained, write_folder
from tachy_models.training.fitting import cached
from tachy_models.training.pretrained import MINILM, Pretrained
from tachy_models.training.student import Student, repeated_words, word_list
from tachy_split.looks import SECOND
from tachy_split.readings import UNCALIBRATED, Weights
from tachy_split.settings import SplitSettings
from tachy_split.splitter import Splitter
from tachy_split.training.calibration import calibrated
from tachy_split.training.learning import Schedule, train
from tachy_split.training.lessons import Lesson, lessons_of
from tachy_split.training.model import Model, graph_files, model_files
from tachy_split.training.network import SplitNetwork
from tachy_split.training.tags import joins_of
from training import sources
from training.encoder.restoring import restored_student
from training.split.composing import Composer
from training.split.pieces import Pieces, load_pieces

DROPOUT = 0.25
# The written rows are full of short messages that only look joined, so calibrating on them distrusts connectives.
PLAIN_JOIN = 1.0  # log-odds
SECOND_RATE = 2e-3  # lower, so that it keeps what the encoder knows
REHEARSAL = 4000  # rows that `tachy train split` and `tachy fit` mix into a user's own


class Size(NamedTuple):
    every: int  # only one in so many written messages is used
    epoch: int  # messages, composed anew each time
    schedule: Schedule


FULL = Size(1, 50_000, Schedule(24, 3e-3, 96))


def build(data: Path, output: Path, work: Path, seed: int, size: Size = FULL) -> None:
    encoder = ModelFolder("encoder")
    record_data(encoder.path / "tagger.onnx")
    record_pretrained(MINILM)
    pieces = load_pieces(data, work, seed, size.every)
    written = (tagged.tokens for tagged in pieces.messages + pieces.rows + pieces.commands + pieces.chat)
    words = word_list([*repeated_words(written), *pieces.common_words])

    def trained(name: str, student: Student, own_seed: int, own_size: Size) -> SplitNetwork:
        network = SplitNetwork(student)
        checkpoint = work / f"split-{name}-epochs.pt"
        parameters = cached(work / f"split-{name}.pt", lambda: _train(network, pieces, checkpoint, own_seed, own_size))
        student.freeze()
        network.load_state_dict(parameters)
        network.eval()
        return network

    torch.manual_seed(seed)
    first = trained("tagger", Student(words, Pretrained(MINILM, words).word_vectors(), DROPOUT), seed, size)
    torch.manual_seed(seed + 1)
    pretrained = restored_student(encoder, DROPOUT)
    pretrained.add_words(words)
    second = trained("second", pretrained, seed + 1, size._replace(schedule=size.schedule._replace(rate=SECOND_RATE)))

    rows = sources.written_rows() + sources.written_messages()
    unseen = sources.held_out(rows)[:: size.every]
    rehearsal = random.Random(seed).sample(sources.not_held_out(rows), REHEARSAL)
    files = model_files(Model(first, joins_of(pieces.rows + pieces.messages), UNCALIBRATED, rehearsal))
    # `tachy train split` goes on from the first alone, so that gets weights of its own.
    files["tagger.json"]["weights"] = _calibrate(files, unseen)._asdict()
    files |= {SECOND + name: content for name, content in graph_files(second, UNCALIBRATED).items()}
    files[f"{SECOND}tagger.json"]["weights"] = _calibrate(files, unseen)._asdict()
    write_folder(output, "split", files)


def _train(network: SplitNetwork, pieces: Pieces, checkpoint: Path, seed: int, size: Size) -> dict[str, torch.Tensor]:
    student = network.tagger.encoder
    assert isinstance(student, Student)
    composer = Composer(pieces)

    def draw(rng: random.Random) -> list[Lesson]:
        return lessons_of(composer.labelled(rng, size.epoch), student.features, size.schedule.batch)

    train(network, draw, size.schedule, checkpoint, seed)
    network.cpu()
    student.freeze()
    return dict(network.state_dict())


def _calibrate(files: dict[str, Any], rows: list[sources.Row]) -> Weights:
    """The exported graph is the one that is calibrated, since its int8 arithmetic moves the scores a little."""
    with tempfile.TemporaryDirectory() as draft:
        write_folder(Path(draft), "split", files)
        return calibrated(Splitter(SplitSettings(Path(draft))), rows)._replace(plain_join=PLAIN_JOIN)

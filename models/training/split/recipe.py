"""Build the split model: train its tagger, and calibrate it on domains that it has not seen."""

import random
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models import record_pretrained, write_folder
from tachy_models.training.fitting import cached
from tachy_models.training.pretrained import MINILM, Pretrained
from tachy_models.training.student import Student, repeated_words, word_list
from tachy_split.readings import UNCALIBRATED, Weights
from tachy_split.settings import SplitSettings
from tachy_split.splitter import Splitter
from tachy_split.training.calibration import calibrated
from tachy_split.training.learning import Schedule, train
from tachy_split.training.lessons import Lesson, lessons_of
from tachy_split.training.model import Model, model_files
from tachy_split.training.network import SplitNetwork
from tachy_split.training.tags import joins_of
from training import sources
from training.split.composing import Composer
from training.split.pieces import Pieces, load_pieces

DROPOUT = 0.25
REHEARSAL = 4000  # rows that `tachy train split` and `tachy fit` mix into a user's own


class Size(NamedTuple):
    every: int  # only one in so many written messages is used
    epoch: int  # messages, composed anew each time
    schedule: Schedule


FULL = Size(1, 50_000, Schedule(24, 3e-3, 96))


def build(data: Path, output: Path, work: Path, seed: int, size: Size = FULL) -> None:
    record_pretrained(MINILM)
    pieces = load_pieces(data, work, seed, size.every)
    written = (tagged.tokens for tagged in pieces.messages + pieces.rows + pieces.commands + pieces.chat)
    words = word_list([*repeated_words(written), *pieces.common_words])
    network = SplitNetwork(Student(words, None, DROPOUT))
    network.load_state_dict(cached(work / "split-tagger.pt", lambda: _train(pieces, words, work, seed, size)))

    rows = sources.written_rows() + sources.written_messages()
    unseen = sources.held_out(rows)[:: size.every]
    rehearsal = random.Random(seed).sample(sources.not_held_out(rows), REHEARSAL)
    files = model_files(Model(network.eval(), joins_of(pieces.rows + pieces.messages), UNCALIBRATED, rehearsal))
    files["tagger.json"]["weights"] = _calibrate(files, unseen)._asdict()
    write_folder(output, "split", files)


def _train(pieces: Pieces, words: list[str], work: Path, seed: int, size: Size) -> dict[str, torch.Tensor]:
    torch.manual_seed(seed)
    student = Student(words, Pretrained(MINILM, words).word_vectors(), DROPOUT)
    network = SplitNetwork(student)
    composer = Composer(pieces)

    def draw(rng: random.Random) -> list[Lesson]:
        return lessons_of(composer.labelled(rng, size.epoch), student.features, size.schedule.batch)

    train(network, draw, size.schedule, work / "split-tagger-epochs.pt", seed)
    student.freeze()
    return dict(network.cpu().state_dict())


def _calibrate(files: dict[str, Any], rows: list[sources.Row]) -> Weights:
    """The exported graph is the one that is calibrated, since its int8 arithmetic moves the scores a little."""
    with tempfile.TemporaryDirectory() as draft:
        write_folder(Path(draft), "split", files)
        return calibrated(Splitter(SplitSettings(Path(draft))), rows)

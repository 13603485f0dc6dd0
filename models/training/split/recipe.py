"""Build the split model: fine-tune a teacher, distil it into the student, and calibrate that on unseen domains."""

import random
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models import record_pretrained
from tachy_models.training.fitting import cached
from tachy_models.training.pretrained import XLM_R, Pretrained
from tachy_models.training.student import Student, repeated_words, word_list
from tachy_split.training.calibration import calibrated
from tachy_split.training.learning import Schedule, taught, train
from tachy_split.training.model import Model, write_model
from tachy_split.training.network import SplitNetwork
from tachy_split.training.tags import joins_of
from training import sources
from training.split.pieces import Pieces, load_pieces
from training.split.rounds import Round, composed

DROPOUT = 0.1
REHEARSAL = 4000  # rows that `tachy train split` mixes into a user's own


class Size(NamedTuple):
    """Messages are composed in rounds. The teacher has a new round each epoch, and the student has all of its own."""

    every: int  # only one in so many written messages is used
    round: int  # messages
    student_rounds: int
    teacher: Schedule
    student: Schedule
    pretrained: str = XLM_R


FULL = Size(1, 100_000, 16, Schedule(4, 8e-5, 192), Schedule(4, 4e-3, 384))


def build(data: Path, output: Path, work: Path, seed: int, size: Size = FULL) -> None:
    record_pretrained(size.pretrained)
    pieces = load_pieces(data, work, seed, size.every)
    trained = cached(work / "split-trained.pt", lambda: distil(pieces, work, seed, size))
    network = SplitNetwork(Student(trained["words"], None, DROPOUT))
    network.load_state_dict(trained["weights"])
    rows = sources.written_rows() + sources.written_messages()
    seen = [row for row in rows if row["domain"] not in sources.HELD_OUT_DOMAINS]
    unseen = [row for row in rows if row["domain"] in sources.HELD_OUT_DOMAINS][:: size.every]
    rehearsal = random.Random(seed).sample(seen, REHEARSAL)
    write_model(output, Model(network, joins_of(pieces.rows + pieces.messages), calibrated(network, unseen), rehearsal))


def distil(pieces: Pieces, work: Path, seed: int, size: Size) -> dict[str, Any]:
    written = (tagged.tokens for tagged in pieces.messages + pieces.rows + pieces.commands + pieces.chat)
    words = word_list([*repeated_words(written), *pieces.common_words])
    orders = [Round(f"{seed}/teacher/{at}", size.round, size.teacher.batch, False) for at in range(size.teacher.epochs)]
    orders += [Round(f"{seed}/student/{at}", size.round, size.student.batch, True) for at in range(size.student_rounds)]
    rounds = composed(pieces, words, orders)
    for_teacher = list(islice(rounds, size.teacher.epochs))
    torch.manual_seed(seed)
    encoder = Pretrained(size.pretrained, words)
    teacher = SplitNetwork(encoder)
    train(teacher, lambda rng: for_teacher.pop(), size.teacher, work / "split-teacher.pt", seed)
    lessons = [taught(teacher, lesson) for one_round in rounds for lesson in one_round]
    student = Student(words, encoder.word_vectors(), DROPOUT)
    network = SplitNetwork(student)
    train(network, lambda rng: lessons, size.student, work / "split-student.pt", seed)
    student.freeze()
    return {"words": words, "weights": network.half().cpu().state_dict()}

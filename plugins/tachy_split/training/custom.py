"""The two ways to train a splitter on a user's rows."""

import random
from pathlib import Path

import torch

from tachy_models.training.student import Student, repeated_words, word_list
from tachy_models.training.teacher import word_vectors
from tachy_split.training.learning import Lesson, taught_lessons, train_student, train_teacher
from tachy_split.training.model import read_model, write_model
from tachy_split.training.network import SplitNetwork
from tachy_split.training.noise import roughen
from tachy_split.training.tags import Tagged, derive
from tachy_split.training.transfer import recombined

ADAPT_EPOCHS, FRESH_EPOCHS, TEACHER_EPOCHS = 8, 24, 3
LEAST_EACH_EPOCH = 600  # a few rows are repeated up to this, or the rehearsal would drown them
TAUGHT_FOR_EACH_ROW = 3


def _roughened(examples: list[Tagged], rng: random.Random) -> list[Tagged]:
    return [roughen(tagged, rng) for tagged in examples]


def adapt(examples: list[Tagged], base: Path | None, output: Path, epochs: int | None, work: Path, seed: int) -> None:
    """Go on training a model, the shipped one by default."""
    network, student, joins, rows = read_model(base)
    student.add_words(repeated_words(tagged.tokens for tagged in examples))
    rehearsal = [tagged for row in rows if (tagged := derive(row))]
    own = examples * min(-(-LEAST_EACH_EPOCH // len(examples)), 10)

    def draw(rng: random.Random) -> list[Lesson]:
        old = rng.sample(rehearsal, min(max(len(own), LEAST_EACH_EPOCH), len(rehearsal)))
        return list(map(Lesson, _roughened(own + old, rng)))

    train_student(network, draw, epochs or ADAPT_EPOCHS, 7e-4, work, seed)
    write_model(output, network, examples, rehearsal=rows, joins=joins)


def train_fresh(examples: list[Tagged], output: Path, epochs: int | None, work: Path, seed: int) -> None:
    """Fine-tune the pretrained encoder, and distil it into a new model."""
    teacher = train_teacher(lambda rng: _roughened(examples, rng), TEACHER_EPOCHS, work, seed)
    count = TAUGHT_FOR_EACH_ROW * len(examples)
    taught = taught_lessons(teacher, lambda: recombined(examples, count, random.Random(seed)), work)

    def draw(rng: random.Random) -> list[Lesson]:
        return [*map(Lesson, _roughened(examples, rng)), *rng.sample(taught, len(taught) // TAUGHT_FOR_EACH_ROW)]

    torch.manual_seed(seed)
    words = word_list(repeated_words(tagged.tokens for tagged in examples))
    network = SplitNetwork(Student(words, word_vectors(words), dropout=0.2))
    train_student(network, draw, epochs or FRESH_EPOCHS, 3e-3, work, seed)
    write_model(output, network, examples)

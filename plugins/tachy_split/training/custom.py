"""The two ways to train a splitter on a user's rows."""

import math
import random
from pathlib import Path

import torch

from tachy_models import record_pretrained
from tachy_models.training.pretrained import MINILM, Pretrained
from tachy_models.training.student import Student, repeated_words, word_list
from tachy_models.words import WordFeatures, word_key
from tachy_split.readings import UNCALIBRATED
from tachy_split.training.learning import Schedule, taught, train
from tachy_split.training.lessons import Lesson, lessons_of
from tachy_split.training.model import DROPOUT, Model, read_model
from tachy_split.training.network import SplitNetwork
from tachy_split.training.noise import roughen
from tachy_split.training.recombining import Recombiner
from tachy_split.training.tagged import Tagged
from tachy_split.training.tags import derive, joins_of

ADAPTING = Schedule(epochs=8, rate=7e-4, batch=64)
FRESH_TEACHER = Schedule(epochs=3, rate=2.5e-4, batch=32)
FRESH_STUDENT = Schedule(epochs=24, rate=3e-3, batch=64)
LEAST_EACH_EPOCH = 600  # a few rows are repeated up to this, or the rehearsal would drown them
MOST_REPEATS = 10
TAUGHT_FOR_EACH_ROW = 3


def adapt(examples: list[Tagged], base: Path | None, epochs: int | None, work: Path, seed: int) -> Model:
    """Go on training a model, the shipped one by default."""
    model = read_model(base)
    model.student.add_words(repeated_words(tagged.tokens for tagged in examples))
    rehearsal = list(filter(None, map(derive, model.rehearsal)))
    own = examples * min(math.ceil(LEAST_EACH_EPOCH / len(examples)), MOST_REPEATS)
    rehearsed = min(max(len(own), LEAST_EACH_EPOCH), len(rehearsal))

    def draw(rng: random.Random) -> list[Lesson]:
        return _lessons(own + rng.sample(rehearsal, rehearsed), model.student.features, ADAPTING, rng)

    train(model.network, draw, ADAPTING._replace(epochs=epochs or ADAPTING.epochs), work / "split-student.pt", seed)
    return model._replace(joins={*model.joins, *joins_of(examples)})


def train_fresh(examples: list[Tagged], epochs: int | None, work: Path, seed: int) -> Model:
    """Fine-tune the pretrained encoder, and distil it into a new model."""
    words = word_list(repeated_words(tagged.tokens for tagged in examples))
    features = WordFeatures(list(map(word_key, words)))
    torch.manual_seed(seed)
    encoder = Pretrained(record_pretrained(MINILM), words)
    teacher = SplitNetwork(encoder)
    train(
        teacher, lambda rng: _lessons(examples, features, FRESH_TEACHER, rng), FRESH_TEACHER, work / "teacher.pt", seed
    )

    rng = random.Random(seed)
    recombiner = Recombiner(examples)
    recombined = [recombiner.draw(rng) for _ in range(TAUGHT_FOR_EACH_ROW * len(examples))]
    answers = [taught(teacher, lesson) for lesson in _lessons(recombined, features, FRESH_STUDENT, rng)]

    def draw(rng: random.Random) -> list[Lesson]:
        some_answers = rng.sample(answers, len(answers) // TAUGHT_FOR_EACH_ROW)
        return _lessons(examples, features, FRESH_STUDENT, rng) + some_answers

    network = SplitNetwork(Student(words, encoder.word_vectors(), DROPOUT))
    train(network, draw, FRESH_STUDENT._replace(epochs=epochs or FRESH_STUDENT.epochs), work / "student.pt", seed)
    return Model(network, joins_of(examples), UNCALIBRATED, [])


def _lessons(examples: list[Tagged], features: WordFeatures, schedule: Schedule, rng: random.Random) -> list[Lesson]:
    shuffled = rng.sample(examples, len(examples))
    return lessons_of([roughen(tagged, rng) for tagged in shuffled], features, schedule.batch)

"""Build the split model: fine-tune the teacher, then train the student on labels and on the teacher's answers."""

import random
from pathlib import Path

import torch

from tachy_models.words import TOKEN
from tachy_train.split.learning import Lesson, taught_lessons, train_student, train_teacher
from tachy_train.split.model import write_model
from tachy_train.split.network import SplitNetwork
from tachy_train.split.tags import Tagged
from tachy_train.split.transfer import LONGEST, recombined
from training import sources
from training.split.examples import Messages
from training.students import new_student

TEACHER_EPOCHS, EPOCHS = 3, 16
COMPOSED_EACH_EPOCH, TAUGHT, TAUGHT_EACH_EPOCH = 48_000, 80_000, 12_000
REHEARSAL = 3000


def unlabelled(messages: Messages, data: Path, rng: random.Random) -> list[Tagged]:
    real = [*sources.corpus(data, "utehy_chat_noisy"), *sources.sentences("casual")]
    natural = [Tagged(tokens, 0) for text in real if 0 < len(tokens := TOKEN.findall(text)) <= LONGEST]
    return natural + recombined(messages.written, TAUGHT, rng)


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    messages = Messages(data)
    teacher = train_teacher(lambda rng: messages.draw(rng, composed=5000), TEACHER_EPOCHS, work, seed)
    taught = taught_lessons(teacher, lambda: unlabelled(messages, data, random.Random(seed)), work)

    def draw(rng: random.Random) -> list[Lesson]:
        return [*map(Lesson, messages.draw(rng, COMPOSED_EACH_EPOCH)), *rng.sample(taught, TAUGHT_EACH_EPOCH)]

    torch.manual_seed(seed)
    sentences = [tagged.tokens for tagged in messages.written] + [row["text"].split() for row in sources.massive(data)]
    network = SplitNetwork(new_student(data, sentences, hidden=128, dropout=0.2))
    train_student(network, draw, EPOCHS, 3e-3, work, seed)
    write_model(output, network, messages.written, rehearsal=random.Random(seed).sample(messages.rows, REHEARSAL))

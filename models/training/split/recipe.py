"""Build the split model: fine-tune the teacher, then train the student on labels and on the teacher's answers."""

import copy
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
from training.split.examples import CAUTIOUS, PLAIN, Messages
from training.students import new_student

TEACHER_EPOCHS, TAUGHT, TAUGHT_EACH_EPOCH = 3, 80_000, 24_000
# For each of the student's phases: its mix, composed rows in an epoch, epochs and learning rate.
PHASES = {"plain": (PLAIN, 14_000, 14, 3e-3), "cautious": (CAUTIOUS, 30_000, 2, 8e-4)}
REHEARSAL = 3000


def unlabelled(messages: Messages, data: Path, rng: random.Random) -> list[Tagged]:
    real = [*sources.corpus(data, "utehy_chat_noisy"), *sources.sentences("casual")]
    natural = [Tagged(tokens, 0) for text in real if 0 < len(tokens := TOKEN.findall(text)) <= LONGEST]
    return natural + recombined(messages.written, TAUGHT, rng)


def train_phase(
    network: SplitNetwork, name: str, messages: Messages, taught: list[Lesson], work: Path, seed: int
) -> None:
    mix, composed, epochs, rate = PHASES[name]

    def draw(rng: random.Random) -> list[Lesson]:
        return [*map(Lesson, messages.draw(rng, mix, composed)), *rng.sample(taught, TAUGHT_EACH_EPOCH)]

    (work / name).mkdir(exist_ok=True)
    train_student(network, draw, epochs, rate, work / name, seed)


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    messages = Messages(data)
    teacher = train_teacher(lambda rng: messages.draw(rng, PLAIN, 5000), TEACHER_EPOCHS, work, seed)
    taught = taught_lessons(teacher, lambda: unlabelled(messages, data, random.Random(seed)), work)
    torch.manual_seed(seed)
    sentences = [tagged.tokens for tagged in messages.written] + [row["text"].split() for row in sources.massive(data)]
    network = SplitNetwork(student := new_student(data, sentences, hidden=128, dropout=0.2))
    train_phase(network, "plain", messages, taught, work, seed)
    student.freeze()
    plain = copy.deepcopy(network.state_dict())
    train_phase(network, "cautious", messages, taught, work, seed)
    # Halfway between the two, it keeps most of the first's recall and most of the second's caution.
    network.load_state_dict({name: (weight + plain[name]) / 2 for name, weight in network.state_dict().items()})
    write_model(output, network, messages.written, rehearsal=random.Random(seed).sample(messages.rows, REHEARSAL))

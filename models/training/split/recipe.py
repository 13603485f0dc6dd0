"""Build the split model: fine-tune the teachers, then train the student on labels and on their answers."""

import copy
import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch

from tachy_models.training.teacher import LARGE, SMALL
from tachy_models.words import TOKEN
from tachy_split.training.learning import Lesson, taught_lessons, train_student, train_teacher
from tachy_split.training.model import write_model
from tachy_split.training.network import SplitNetwork
from tachy_split.training.tags import Tagged
from tachy_split.training.transfer import LONGEST, recombined
from training import sources
from training.split.examples import BALANCED, CAUTIOUS, PLAIN, Messages, Mix
from training.students import new_student


class Phase(NamedTuple):
    """`composed` and `taught` count rows in an epoch. The weights move `share` of the way to those it ends with."""

    mix: Mix
    composed: int
    teacher: str
    taught: int
    epochs: int
    rate: float
    share: float


# Each teacher's encoder, epochs, and composed rows in an epoch. The large one is better, but a student that
# learns from it alone is not.
TEACHERS = {"small": (SMALL, 3, 5000), "large": (LARGE, 2, 11_000)}
# Halfway to a later phase, the student keeps most of its recall and gains most of that phase's caution.
PHASES = {
    "plain": Phase(PLAIN, 14_000, "small", 24_000, 14, 3e-3, 1),
    "cautious": Phase(CAUTIOUS, 30_000, "small", 24_000, 2, 8e-4, 0.5),
    "balanced": Phase(BALANCED, 22_000, "large", 30_000, 3, 8e-4, 0.5),
}
RECOMBINED, COMPOSED, REHEARSAL = 70_000, 20_000, 3000


def unlabelled(messages: Messages, data: Path, rng: random.Random) -> list[Tagged]:
    real = [*sources.corpus(data, "utehy_chat_noisy"), *sources.sentences("casual")]
    natural = [Tagged(tokens, 0) for text in real if 0 < len(tokens := TOKEN.findall(text)) <= LONGEST]
    return natural + recombined(messages.written, RECOMBINED, rng) + messages.composed(rng, PLAIN, COMPOSED)


def train_phase(
    network: SplitNetwork, phase: Phase, messages: Messages, taught: list[Lesson], work: Path, seed: int
) -> None:
    def draw(rng: random.Random) -> list[Lesson]:
        return [*map(Lesson, messages.draw(rng, phase.mix, phase.composed)), *rng.sample(taught, phase.taught)]

    work.mkdir(exist_ok=True)
    start = copy.deepcopy(network.state_dict())
    train_student(network, draw, phase.epochs, phase.rate, work, seed)
    network.load_state_dict({name: start[name].lerp(end, phase.share) for name, end in network.state_dict().items()})


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    messages = Messages(data)

    @cache
    def lessons_of(name: str) -> list[Lesson]:
        pretrained, epochs, composed = TEACHERS[name]
        (own := work / name).mkdir(exist_ok=True)
        teacher = train_teacher(lambda rng: messages.draw(rng, PLAIN, composed), epochs, own, seed, pretrained)
        return taught_lessons(teacher, lambda: unlabelled(messages, data, random.Random(seed)), own)

    torch.manual_seed(seed)
    sentences = [tagged.tokens for tagged in messages.written] + [row["text"].split() for row in sources.massive(data)]
    network = SplitNetwork(student := new_student(data, sentences, dropout=0.2))
    for name, phase in PHASES.items():
        train_phase(network, phase, messages, lessons_of(phase.teacher), work / name, seed)
        student.freeze()
    write_model(output, network, messages.written, rehearsal=random.Random(seed).sample(messages.rows, REHEARSAL))

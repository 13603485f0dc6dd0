"""Compose rounds of lessons in other processes, while this one trains."""

import multiprocessing
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray

from tachy_models.words import WordFeatures, word_key
from tachy_split.training.lessons import Lesson, lessons_of
from training.split.composing import Composer
from training.split.pieces import Pieces


class Round(NamedTuple):
    seed: str
    messages: int
    batch: int
    is_for_student: bool


_inherited: list[tuple[Composer, WordFeatures]] = []  # the workers get these by forking, as they are slow to pickle


def composed(pieces: Pieces, words: list[str], rounds: Sequence[Round]) -> Iterator[list[Lesson]]:
    """In order. It uses as many processes as torch has threads."""
    _inherited[:] = [(Composer(pieces), WordFeatures(list(map(word_key, words))))]
    with multiprocessing.get_context("fork").Pool(torch.get_num_threads(), torch.set_num_threads, (1,)) as pool:
        for packed in pool.imap(_compose, rounds):
            yield [Lesson(*map(torch.from_numpy, arrays)) for arrays in packed]


def _compose(order: Round) -> list[list[NDArray[Any]]]:
    """As arrays, since torch would open a file for each tensor that it sends."""
    composer, features = _inherited[0]
    compose = composer.for_the_student if order.is_for_student else composer.labelled
    lessons = lessons_of(compose(random.Random(order.seed), order.messages), features, order.batch)
    return [[tensor.numpy() for tensor in lesson] for lesson in lessons]

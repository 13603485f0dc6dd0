"""Sentences with the answers that the network should give."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tachy_models.training.fitting import DEVICE
from training.nlu.examples import Massive, Utterance

UNKNOWN_TAG = -100  # which `cross_entropy` leaves out


class Lesson(NamedTuple):
    tokens: list[str]
    tags: list[str]  # empty if they are not known
    intents: dict[str | None, float]  # the chance of each; None stands for no intent


def labelled(utterances: Iterable[Utterance]) -> list[Lesson]:
    """The utterances with their own labels."""
    return [Lesson(utterance.tokens, utterance.tags, {utterance.intent: 1.0}) for utterance in utterances]


class Targets:
    """Turns equally long lessons into tensors."""

    def __init__(self, massive: Massive) -> None:
        self._intent_numbers = {name: number for number, name in enumerate([*massive.intents, None])}
        self._tag_numbers = {name: number for number, name in enumerate(massive.tags)}

    def intents(self, lessons: Sequence[Lesson]) -> Tensor:
        """[sentence, intent], with no intent last."""
        chances = np.zeros((len(lessons), len(self._intent_numbers)), np.float32)
        for row, lesson in enumerate(lessons):
            for name, chance in lesson.intents.items():
                chances[row, self._intent_numbers[name]] = chance
        return torch.from_numpy(chances).to(DEVICE)

    def tags(self, lessons: Sequence[Lesson]) -> Tensor:
        """[sentence, word]."""
        unknown = [UNKNOWN_TAG] * len(lessons[0].tokens)
        numbers = [[self._tag_numbers[tag] for tag in lesson.tags] or unknown for lesson in lessons]
        return torch.tensor(numbers, device=DEVICE)

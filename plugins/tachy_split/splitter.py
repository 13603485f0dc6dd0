"""Run the tagger over messages and their context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tachy import Message
from tachy_models import ModelFolder
from tachy_models.tagger import Tagger
from tachy_split.plan import Plan, Planner
from tachy_split.sequence import Tagging, read_tokens

if TYPE_CHECKING:
    from tachy_split import SplitSettings


class Splitter:
    def __init__(self, settings: "SplitSettings") -> None:
        self._settings = settings
        self._tagger = Tagger(ModelFolder("split", settings.model))
        self._planner = Planner(self._tagger.description["joins"], settings)

    def plan(self, messages: Sequence[Message]) -> list[Plan]:
        settings = self._settings
        sequences = [read_tokens(message.text, message.context if settings.recover else ()) for message in messages]
        sentences = [
            [] if message.text.lstrip().startswith("/") else [token.text for token in tokens]  # a button's payload
            for message, (tokens, _) in zip(messages, sequences, strict=True)
        ]
        plans = [Plan() for _ in messages]
        for numbers, (scores, pointers) in self._tagger.run(sentences, [first for _, first in sequences]):
            tags = 1 / (1 + np.exp(-scores.clip(-30, 30)))
            for row, number in enumerate(numbers):
                tagging = Tagging(*sequences[number], messages[number].aligned, tags[row], pointers[row])
                plans[number] = self._planner.plan(tagging)
        return plans

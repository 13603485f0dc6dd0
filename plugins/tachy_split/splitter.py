"""Run the tagger over messages and their context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tachy import Message
from tachy_models import ModelFolder
from tachy_models.tagger import Tagger
from tachy_split.plan import Plan, Planner
from tachy_split.sequence import read_tokens

if TYPE_CHECKING:
    from tachy_split import SplitSettings


class Splitter:
    def __init__(self, settings: "SplitSettings") -> None:
        self._settings = settings
        self._tagger = Tagger(ModelFolder("split", settings.model))

    def plan(self, messages: Sequence[Message]) -> list[Plan]:
        settings = self._settings
        sequences = [read_tokens(message.text, message.context if settings.recover else ()) for message in messages]
        sentences = [[token.text for token in tokens] for tokens, _ in sequences]
        plans = [Plan() for _ in messages]
        for numbers, (tags, pointers) in self._tagger.run(sentences, [first for _, first in sequences]):
            for row, number in enumerate(numbers):
                planner = Planner(*sequences[number], messages[number].aligned, tags[row], pointers[row])
                plans[number] = planner.plan(settings.min_confidence, recover=settings.recover)
        return plans

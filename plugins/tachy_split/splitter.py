"""Run the tagger over messages and their context."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from tachy import Message, Part
from tachy_models import ModelFolder
from tachy_models.scores import Scores, sigmoid
from tachy_models.tagger import Tagger
from tachy_models.words import is_payload
from tachy_split.copying import FAINT
from tachy_split.plan import Plan, Planner
from tachy_split.sequence import Tagging, read_tokens, token_texts

if TYPE_CHECKING:
    from tachy_split import SplitSettings


class Splitter:
    def __init__(self, settings: "SplitSettings") -> None:
        folder, self._settings = ModelFolder("split", settings.model), settings
        self._tagger = Tagger(folder)
        # In a folder with one graph, the tagger's second output is the pointers themselves.
        self._pointers = folder.graph("pointers.onnx") if "pointers.onnx" in folder else None
        self._planner = Planner(self._tagger.description["joins"], settings)

    def plan(self, messages: Sequence[Message]) -> list[Plan]:
        settings = self._settings
        contexts = [message.context if settings.recover else () for message in messages]
        earlier = [[token.text for token in read_tokens("", context)[0]] if context else [] for context in contexts]
        sentences = [
            [] if is_payload(message.text) else before + token_texts(message.text)
            for message, before in zip(messages, earlier, strict=True)
        ]
        plans = [Plan()] * len(messages)
        for numbers, (scores, states) in self._tagger.run(sentences, list(map(len, earlier))):
            tags = sigmoid(scores)
            for row, (number, peaks) in enumerate(zip(numbers, tags.tolist(), strict=True)):
                message, first = messages[number], len(earlier[number])
                if (doubt := max(map(max, peaks[first:]), default=0)) < min(FAINT, settings.min_confidence):
                    plans[number] = Plan([Part(0, len(message.text), round(1 - doubt, 3))])
                    continue
                pointers = cache(partial(self._point, states[row : row + 1]))
                tagging = Tagging(*read_tokens(message.text, contexts[number]), message.aligned, tags[row], pointers)
                plans[number] = self._planner.plan(tagging)
        return plans

    def _point(self, states: Scores) -> Scores:
        pointers: Scores = (self._pointers({"states": states})[0] if self._pointers else states)[0]
        return pointers

"""Run the tagger over messages and their context."""

from collections.abc import Sequence
from functools import cache, partial

from tachy import Message
from tachy_models import ModelFolder
from tachy_models.scores import Scores, sigmoid
from tachy_models.tagger import Tagger
from tachy_models.words import is_payload
from tachy_split.boundaries import FAINT
from tachy_split.plan import Plan, Planner, untouched
from tachy_split.readings import stored_weights
from tachy_split.sequence import (
    ASKS,
    CUT,
    FIRST_SLOT,
    Tagging,
    Token,
    context_tokens,
    placed,
    token_texts,
    without_closing,
)
from tachy_split.settings import SplitSettings

CLEARLY_WHOLE = 0.995  # the confidence of a message in which the tagger finds nothing


class Splitter:
    def __init__(self, settings: SplitSettings) -> None:
        self._recover = settings.recover
        with ModelFolder("split", settings.model).reading() as folder:
            self._tagger = Tagger(folder)
            self._pointers = folder.graph("pointers.onnx")
            self._reads_closings = folder.format == 1  # as it did in training
            description = self._tagger.description
            weights = stored_weights(folder.format, description)
            self._planner = Planner(description["joins"], weights, settings)

    def plan(self, messages: Sequence[Message]) -> list[Plan]:
        contexts = [
            context_tokens(message.context) if self._recover and message.context else [] for message in messages
        ]
        sentences = list(map(self._sentence, messages, contexts))
        plans = [Plan()] * len(messages)
        for numbers, (scores, states) in self._tagger.run(sentences, list(map(len, contexts))):
            tags = sigmoid(scores)
            peaks = tags.max(1).tolist()
            for row, number in enumerate(numbers):
                message = messages[number]
                earlier = contexts[number]
                peak = tags[row, len(earlier) :].max(0).tolist() if earlier else peaks[row]
                if peak[CUT] < FAINT and (not earlier or max(peak[FIRST_SLOT:ASKS]) < FAINT):
                    plans[number] = untouched(message.text, CLEARLY_WHOLE)
                    continue
                tokens = earlier + placed(sentences[number][len(earlier) :], message.text)
                pointers = cache(partial(self._point, states[row : row + 1]))
                tagging = Tagging(message.text, message.is_protected, tokens, len(earlier), tags[row], pointers)
                plans[number] = self._planner.plan(tagging)
        return plans

    def _point(self, states: Scores) -> Scores:
        pointers: Scores = self._pointers({"states": states})[0][0]
        return pointers

    def _sentence(self, message: Message, earlier: list[Token]) -> list[str]:
        """The tagger's input. It is empty for a button's payload, and for a message that is all closing."""
        tokens = [] if is_payload(message.text) else token_texts(message.text)
        if not self._reads_closings:
            tokens = without_closing(tokens)
        if tokens and earlier:
            return [token.text for token in earlier] + tokens
        return tokens

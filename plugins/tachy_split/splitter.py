"""Run the tagger over messages and their context."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from tachy import Message
from tachy_models import ModelFolder
from tachy_models.scores import Scores, sigmoid
from tachy_models.tagger import Tagger
from tachy_models.words import is_payload
from tachy_split.bot import BOT, Bot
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
            self.weights = stored_weights(folder.format, description)
            self._planner = Planner(description["joins"], settings)

    def plan(self, messages: Sequence[Message]) -> list[Plan]:
        plans = [untouched(message.text, CLEARLY_WHOLE) for message in messages]
        bot: Bot | None = messages[0].state.get(BOT)
        for number, tagging in self.taggings(messages, bot.faintest_cut if bot else FAINT):
            if bot:
                plans[number] = self._planner.plan(bot.retagged(tagging), bot.weights)
            else:
                plans[number] = self._planner.plan(tagging, self.weights)
        return plans

    def taggings(self, messages: Sequence[Message], faintest_cut: float) -> Iterator[tuple[int, Tagging]]:
        """The messages in which a cut or a copy from the context is at all likely, each with its number."""
        contexts = [context_tokens(one.context) if self._recover and one.context else [] for one in messages]
        sentences = list(map(self._sentence, messages, contexts))
        for numbers, (scores, states) in self._tagger.run(sentences, list(map(len, contexts))):
            tags = sigmoid(scores)
            likeliest_cuts = tags[..., CUT].max(1).tolist()
            for row, number in enumerate(numbers):
                first = len(contexts[number])
                may_copy = first > 0 and tags[row, first:, FIRST_SLOT:ASKS].max() >= FAINT
                if likeliest_cuts[row] < faintest_cut and not may_copy:
                    continue
                message = messages[number]
                tokens = contexts[number] + placed(sentences[number][first:], message.text)
                pointers = cache(partial(self._point, states[row : row + 1]))
                yield number, Tagging(message.text, message.is_protected, tokens, first, tags[row], pointers)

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

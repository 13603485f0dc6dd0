"""Run the tagger over messages and their context."""

from collections.abc import Iterator, Sequence
from functools import cache

from tachy import Message
from tachy_models import ModelFolder
from tachy_models.scores import sigmoid
from tachy_models.words import is_payload
from tachy_split.bot import BOT, Bot
from tachy_split.boundaries import FAINT
from tachy_split.looks import SECOND, Look, Network
from tachy_split.plan import Plan, Planner, untouched
from tachy_split.readings import stored_weights
from tachy_split.sequence import (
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
            self._first = Network(folder)
            self._second = Network(folder, SECOND) if f"{SECOND}tagger.onnx" in folder else None
            self._reads_closings = folder.format == 1  # as it did in training
            # The second network's weights are for the two together.
            self.weights = stored_weights(folder.format, (self._second or self._first).description)
            self._planner = Planner(self._first.description["joins"], settings)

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
        context_lengths = list(map(len, contexts))
        for number, look in self._looks(sentences, context_lengths, faintest_cut).items():
            message = messages[number]
            first = context_lengths[number]
            tokens = contexts[number] + placed(sentences[number][first:], message.text)
            tags = sigmoid(look.scores)
            yield number, Tagging(message.text, message.is_protected, tokens, first, tags, cache(look.pointers))

    def _looks(self, sentences: list[list[str]], context_lengths: list[int], faintest_cut: float) -> dict[int, Look]:
        looks = dict(self._first.looks(sentences, context_lengths, faintest_cut))
        doubtful = [number for number, look in looks.items() if look.is_doubtful]
        if self._second and doubtful:
            again = [sentences[number] for number in doubtful]
            for at, look in self._second.looks(again, [context_lengths[number] for number in doubtful]):
                looks[doubtful[at]] = looks[doubtful[at]].averaged_with(look)
        return looks

    def _sentence(self, message: Message, earlier: list[Token]) -> list[str]:
        """The tagger's input. It is empty for a button's payload, and for a message that is all closing."""
        tokens = [] if is_payload(message.text) else token_texts(message.text)
        if not self._reads_closings:
            tokens = without_closing(tokens)
        if tokens and earlier:
            return [token.text for token in earlier] + tokens
        return tokens

"""Protect a bot's names from cuts, also those that only correction brings to light.

Spans can be protected only before any correction. So a message is corrected ahead of time, to see where its names will
be, and the edits are later made on purpose inside those spans.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tachy import AlignedText, Edit, Message, Overwrite, Span
from tachy_spelling.corrector import Corrector

_STATE_KEY = "spelling"


class _Foreseen(NamedTuple):
    spans: set[Span]  # all that we protected, in the original text
    repaired: str
    edits: list[Edit]  # of the repaired text


class NameGuard:
    def __init__(self, corrector: Corrector) -> None:
        self._corrector = corrector

    def protect(self, messages: Sequence[Message]) -> list[list[Span]]:
        corrector = self._corrector
        texts = [corrector.prepare(message.text) for message in messages]
        answers = []
        for message, text, edits in zip(messages, texts, corrector.correct(texts), strict=True):
            corrected = text.apply(edits)
            spans = [corrected.to_original(*span) for span in corrector.name_spans(corrected.text)]
            spans += [text.to_original(*span) for span in text.protected]
            merged = AlignedText(message.text).protect(spans).protected
            message.state[_STATE_KEY] = _Foreseen(set(merged), text.text, edits)
            answers.append(spans)
        return answers

    def normalize(self, message: Message) -> list[Edit]:
        if message.text == message.state[_STATE_KEY].repaired:
            return []
        return [Overwrite(*edit) for edit in self._corrector.normalize(self._opened(message))]

    def correct(self, messages: Sequence[Message]) -> list[list[Edit]]:
        answers = []
        for message in messages:
            foreseen: _Foreseen = message.state[_STATE_KEY]
            edits = foreseen.edits
            if message.text != foreseen.repaired or self._protected_by_others(message):
                (edits,) = self._corrector.correct([self._opened(message)])
            answers.append([Overwrite(*edit) if message.protected else edit for edit in edits])
        return answers

    def _opened(self, message: Message) -> AlignedText:
        """Its text with everything protected but the names."""
        spans = [*self._corrector.protect(message.text), *self._protected_by_others(message)]
        return AlignedText(message.text).protect(spans)

    def _protected_by_others(self, message: Message) -> list[Span]:
        ours = message.state[_STATE_KEY].spans
        return [span for span in message.protected if message.aligned.to_original(*span) not in ours]

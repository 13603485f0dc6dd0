"""Protect what must stay as typed, repair encodings, and correct spelling in context."""

from tachy import Edit, Message, Span, hookimpl
from tachy_spelling.settings import SpellingSettings


class SpellingPlugin:
    Settings = SpellingSettings

    @hookimpl
    def setup(self, settings: SpellingSettings) -> None:
        from tachy_spelling.corrector import Corrector

        self._corrector = Corrector(settings)

    @hookimpl
    def protect(self, message: Message) -> list[Span] | None:
        return self._corrector.protect(message.text) or None

    @hookimpl
    def normalize(self, message: Message) -> list[Edit] | None:
        return self._corrector.normalize(message.aligned) or None

    @hookimpl
    def correct(self, messages: list[Message]) -> list[list[Edit] | None]:
        return [edits or None for edits in self._corrector.correct([message.aligned for message in messages])]

"""Protect what must stay as typed, repair encodings, and correct spelling in context."""

from tachy import Edit, Message, Span, hookimpl
from tachy_spelling.settings import SpellingSettings


class SpellingPlugin:
    Settings = SpellingSettings

    @hookimpl
    def setup(self, settings: SpellingSettings) -> None:
        from tachy_spelling.corrector import Corrector
        from tachy_spelling.model import SpellingModel
        from tachy_spelling.name_guard import NameGuard

        model = SpellingModel.open(settings.model)
        vocabulary = None
        if settings.vocabulary:
            from tachy_spelling.learning import read_vocabulary

            vocabulary = read_vocabulary(settings.vocabulary, model)
        self._corrector = Corrector(model, settings, vocabulary)
        has_long_names = vocabulary is not None and not all(map(str.isalnum, vocabulary.names))
        self._name_guard = NameGuard(self._corrector) if has_long_names else None

    @hookimpl
    def protect(self, messages: list[Message]) -> list[list[Span] | None]:
        if self._name_guard:
            return [spans or None for spans in self._name_guard.protect(messages)]
        return [self._corrector.protect(message.text) or None for message in messages]

    @hookimpl
    def normalize(self, message: Message) -> list[Edit] | None:
        if self._name_guard:
            return self._name_guard.normalize(message) or None
        return self._corrector.normalize(message.aligned) or None

    @hookimpl
    def correct(self, messages: list[Message]) -> list[list[Edit] | None]:
        if self._name_guard:
            return [edits or None for edits in self._name_guard.correct(messages)]
        return [edits or None for edits in self._corrector.correct([message.aligned for message in messages])]

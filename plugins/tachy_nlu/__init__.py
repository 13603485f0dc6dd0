"""Find each query's intent and slots with an ONNX model. The shipped one knows MASSIVE's 60 intents."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tachy import Query, Understanding, hookimpl
from tachy_models.words import is_payload

if TYPE_CHECKING:
    import click


@dataclass(frozen=True)
class NluSettings:
    model: Path | None = None
    min_confidence: float = 0.0  # below it the intent is null, as it is when the model finds none that fits
    explain: int = 0  # how many of the nearest training examples to show

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be between 0 and 1")
        if self.explain < 0:
            raise ValueError("`explain` cannot be negative")


class NluPlugin:
    Settings = NluSettings
    priority = 900  # any other installed NLU answers first

    @hookimpl
    def setup(self, settings: NluSettings) -> None:
        from tachy_nlu.model import open_model

        self._model = open_model(settings.model)
        self.is_stand_in = settings.model is None  # it knows nothing of the bot, so it must not judge its splits
        self._examples = self._model.examples() if settings.explain else None

    @hookimpl
    def understand(self, queries: list[Query], settings: NluSettings) -> list[Understanding]:
        """A button's payload holds no request."""
        texts = ["" if is_payload(query.message.text) else query.text for query in queries]
        if self._examples:
            for query, text in zip(queries, texts, strict=True):
                nearest = self._examples.nearest(text, settings.explain)
                if nearest:
                    query.data["examples"] = nearest
        answers = self._model.understand(texts)
        for at, (intent, _, ranking) in enumerate(answers):
            if intent and intent.confidence < settings.min_confidence:
                answers[at] = Understanding(ranking=ranking)
        return answers

    @hookimpl
    def commands(self) -> "list[click.Command]":
        import click

        from tachy_nlu.training.command import nlu

        return [click.Group("train", [nlu])]

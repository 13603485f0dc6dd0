"""Find each query's intent and slots with an ONNX model. The shipped one knows MASSIVE's 60 intents."""

from dataclasses import dataclass
from pathlib import Path

from tachy import Query, Understanding, hookimpl


@dataclass(frozen=True)
class NluSettings:
    model: Path | None = None
    min_confidence: float = 0.2  # below it the intent is null

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be between 0 and 1")


class NluPlugin:
    Settings = NluSettings
    priority = 900  # any other installed NLU answers first

    @hookimpl
    def setup(self, settings: NluSettings) -> None:
        from tachy_nlu.model import NluModel

        self._model = NluModel(settings.model, settings.min_confidence)

    @hookimpl
    def understand(self, queries: list[Query]) -> list[Understanding | None]:
        """A query that is protected from end to end, such as a payload or a bare code, holds no request."""
        closed = [query.message.protected == [(0, len(query.message.text))] for query in queries]
        return self._model.understand(["" if skip else query.text for query, skip in zip(queries, closed, strict=True)])

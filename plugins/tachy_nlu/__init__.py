"""Find each query's intent and slots with an ONNX model. The shipped one knows MASSIVE's 60 intents."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tachy import Query, TachyError, Understanding, hookimpl
from tachy_models.words import is_payload

if TYPE_CHECKING:
    import click

    from tachy_nlu.custom import CustomModel
    from tachy_nlu.shipped import TaggerModel


@dataclass(frozen=True)
class NluSettings:
    model: Path | None = None
    min_confidence: float = 0.0  # below it the intent is null, as it is when the model finds none that fits
    explain: int = 0  # how many of the nearest training examples to show

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1 or self.explain < 0:
            raise ValueError("`min_confidence` must be between 0 and 1, and `explain` cannot be negative")


class NluPlugin:
    Settings = NluSettings
    priority = 900  # any other installed NLU answers first
    _model: "CustomModel | TaggerModel"

    @hookimpl
    def setup(self, settings: NluSettings) -> None:
        from tachy_models import ModelFolder

        folder = ModelFolder("nlu", settings.model)
        if "tagger.onnx" not in folder:
            from tachy_nlu.custom import CustomModel

            self._model = CustomModel(folder, settings.explain)
        elif settings.explain:
            raise TachyError("`explain` needs a model from `tachy train nlu`, which keeps its examples")
        else:
            from tachy_nlu.shipped import TaggerModel

            self._model = TaggerModel(folder)

    @hookimpl
    def understand(self, queries: list[Query], settings: NluSettings) -> list[Understanding | None]:
        """A button's payload holds no request."""
        texts = ["" if is_payload(query.message.text) else query.text for query in queries]
        answers: list[Understanding | None] = []
        for query, (answer, nearest) in zip(queries, self._model.understand(texts), strict=True):
            if nearest:
                query.data["examples"] = nearest
            is_unsure = answer.intent and answer.intent.confidence < settings.min_confidence
            answers.append(Understanding(ranking=answer.ranking) if is_unsure else answer)
        return answers

    @hookimpl
    def commands(self) -> "list[click.Command]":
        import click

        from tachy_nlu.training.command import nlu

        return [click.Group("train", [nlu])]

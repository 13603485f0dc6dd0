"""Open an NLU model of any kind."""

from collections.abc import Sequence
from pathlib import Path

from tachy import Understanding
from tachy_models import ModelFolder
from tachy_nlu.custom import CustomModel
from tachy_nlu.shipped import TaggerModel


class Model:
    def __init__(self, folder: ModelFolder) -> None:
        self._model = TaggerModel(folder) if "tagger.onnx" in folder else CustomModel(folder, explain=0)

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        return [understanding for understanding, _ in self._model.understand(texts)]


def open_model(path: Path | None = None) -> Model:
    """The model in a folder from `tachy train nlu`, or the shipped one."""
    with ModelFolder("nlu", path).reading() as folder:
        return Model(folder)

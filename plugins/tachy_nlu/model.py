"""Open an NLU model of any kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from tachy import Understanding
from tachy_models import ModelFolder
from tachy_nlu.examples import Examples


class Model(Protocol):
    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        """An answer does not depend on the other texts. Its intent is None if the model knows none that fits."""

    def examples(self) -> Examples:
        """Load the training examples, to find those that are like a text."""


def open_model(path: Path | None = None) -> Model:
    """The model in a folder from `tachy train nlu`, or the shipped one. Each kind imports only what it needs."""
    with ModelFolder("nlu", path).reading() as folder:
        if "intents.json" not in folder:
            from tachy_nlu.shipped import ShippedModel

            return ShippedModel(folder)
        if folder.format == 1:
            from tachy_nlu.first_format.model import FirstFormatModel

            return FirstFormatModel(folder)

        from tachy_nlu.trained import TrainedModel

        return TrainedModel(folder)

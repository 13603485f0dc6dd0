"""Run Hugging Face classifiers that were exported to ONNX as the `understand` stage."""

from dataclasses import dataclass
from pathlib import Path

from tachy import Query, Understanding, hookimpl


@dataclass(frozen=True)
class HuggingFaceSettings:
    """Each folder holds `model.onnx`, `config.json`, and either `tokenizer.json` or PhoBERT's tokenizer files."""

    intents: Path | None = None  # a sequence classifier
    slots: Path | None = None  # a token classifier
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        if not self.intents and not self.slots:
            raise ValueError("give a folder as `intents` or `slots`")
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be between 0 and 1")


class HuggingFacePlugin:
    Settings = HuggingFaceSettings
    opt_in = True
    replaces = "nlu"

    @hookimpl
    def setup(self, settings: HuggingFaceSettings) -> None:
        from tachy_huggingface.export import Export

        self._intents = Export(settings.intents, of_tokens=False) if settings.intents else None
        self._slots = Export(settings.slots, of_tokens=True) if settings.slots else None

    @hookimpl
    def understand(self, query: Query, settings: HuggingFaceSettings) -> Understanding:
        ranking = self._intents.ranking(query.text) if self._intents else []
        intent = ranking[0] if ranking and ranking[0].confidence >= settings.min_confidence else None
        slots = self._slots.slots(query.text) if self._slots else []
        return Understanding(intent, slots, ranking)

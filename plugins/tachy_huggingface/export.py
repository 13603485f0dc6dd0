"""One exported model, with its tokenizer and labels."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime

from tachy import Intent, Slot
from tachy_huggingface.tokenizing import PieceCutter, Pieces
from tachy_models import ModelError
from tachy_models.reading import find_words, rank
from tachy_models.scores import Scores, sigmoid, softmax
from tachy_toolkit.labelled.tags import extents

RESERVED_POSITIONS = 2  # in RoBERTa and its kin
TRAILING_PUNCTUATION = " ,.?!;:"


class _Config(msgspec.Struct):
    """What is needed of config.json. transformers leaves out the labels when they are these two."""

    id2label: dict[int, str] = msgspec.field(default_factory=lambda: {0: "LABEL_0", 1: "LABEL_1"})
    max_position_embeddings: int = 512
    problem_type: str | None = None


@dataclass
class _TaggedWord:
    tag: str
    start: int
    end: int


def _find(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise ModelError(f"{folder} has no {names[0]}; export the model with examples/export_huggingface.py")


def _read_config(path: Path) -> _Config:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Config)
    except ValueError as error:
        raise ModelError(f"cannot read {path}: {error}") from error


class Export:
    """A classifier of whole texts, or with `of_tokens` of their pieces."""

    def __init__(self, folder: Path, *, of_tokens: bool) -> None:
        graph = _find(folder, "model.onnx", "onnx/model.onnx")
        config = _read_config(_find(folder, "config.json"))
        self._labels = [name for _, name in sorted(config.id2label.items())]
        self._is_multi_label = config.problem_type == "multi_label_classification"
        self._cutter = PieceCutter(folder, config.max_position_embeddings - RESERVED_POSITIONS)
        self._session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        self._input_types = {one.name: np.int32 if "32" in one.type else np.int64 for one in self._session.get_inputs()}
        self._try_out(graph, of_tokens=of_tokens)

    def _try_out(self, graph: Path, *, of_tokens: bool) -> None:
        pieces = self._cutter.cut("xin chào")
        for name in self._input_types:
            if name not in pieces.inputs:
                raise ModelError(f"{graph} wants the input {name!r}; only {', '.join(pieces.inputs)} can be given")
        logits = self._logits(pieces)
        kind, axes = ("token", 2) if of_tokens else ("sequence", 1)
        if logits.ndim != axes:
            raise ModelError(f"{graph} is not a {kind} classifier")
        scores = logits.shape[-1]
        if scores != len(self._labels):
            raise ModelError(f"{graph} gives {scores} scores, but config.json has {len(self._labels)} in `id2label`")

    def _logits(self, pieces: Pieces) -> Scores:
        inputs = {name: np.array([pieces.inputs[name]], kind) for name, kind in self._input_types.items()}
        logits: Scores = self._session.run(None, inputs)[0][0].astype(np.float32)
        return logits

    def ranking(self, text: str) -> list[Intent]:
        if not find_words(text):
            return []
        logits = self._logits(self._cutter.cut(text))
        chances = sigmoid(logits) if self._is_multi_label else softmax(logits)
        _, ranking = rank(chances, self._labels)
        return ranking

    def slots(self, text: str) -> list[Slot]:
        """Trailing punctuation is no part of a slot."""
        words = self._tagged_words(text)
        slots = []
        for label, first, last in extents([word.tag for word in words]):
            start = words[first].start
            surface = text[start : words[last].end]
            indent = len(surface) - len(surface.lstrip())
            length = len(surface.rstrip(TRAILING_PUNCTUATION) or surface)
            slots.append(Slot(label, start + indent, start + length))
        return slots

    def _tagged_words(self, text: str) -> list[_TaggedWord]:
        """Each word takes the tag of its first piece."""
        pieces = self._cutter.cut(text)
        best_tags = self._logits(pieces).argmax(-1).tolist()
        words: dict[int, _TaggedWord] = {}
        for number, (start, end), best in zip(pieces.words, pieces.offsets, best_tags, strict=True):
            if number is not None:
                word = words.setdefault(number, _TaggedWord(self._labels[best], start, end))
                word.end = end
        return list(words.values())

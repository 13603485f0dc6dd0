"""One exported model, with its tokenizer and labels."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from tachy import Intent, Slot
from tachy_models import ModelError
from tachy_models.reading import find_words, rank
from tachy_models.scores import Scores, sigmoid, softmax
from tachy_toolkit.labelled.tags import extents

_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class Export:
    def __init__(self, folder: Path, *, of_tokens: bool) -> None:
        graph = next((path for path in (folder / "model.onnx", folder / "onnx/model.onnx") if path.is_file()), None)
        missing = ["model.onnx"] * (not graph) + [
            n for n in ("config.json", "tokenizer.json") if not (folder / n).is_file()
        ]
        if missing:
            raise ModelError(f"{folder} has no {' or '.join(missing)}; export the model with its fast tokenizer")
        config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(config.get("max_position_embeddings", 512) - 2)  # RoBERTa reserves two
        self._session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        self._inputs = {one.name: np.int32 if "32" in one.type else np.int64 for one in self._session.get_inputs()}
        if unknown := self._inputs.keys() - _FIELDS:
            raise ModelError(f"{graph} wants the input {min(unknown)!r}; only {', '.join(_FIELDS)} can be given")
        logits = self._run("xin chào")[1]
        if logits.ndim != 1 + of_tokens:
            raise ModelError(f"{graph} is not a {'token' if of_tokens else 'sequence'} classifier")
        names = config.get("id2label") or {str(at): f"LABEL_{at}" for at in range(2)}  # two labels may be left unsaid
        if len(names) != logits.shape[-1]:
            raise ModelError(f"{graph} gives {logits.shape[-1]} scores, but config.json has {len(names)} in `id2label`")
        self._labels = [names[str(at)] for at in range(len(names))]
        self._is_multi_label = config.get("problem_type") == "multi_label_classification"

    def _run(self, text: str) -> tuple[Encoding, Scores]:
        pieces = self._tokenizer.encode(text)
        inputs = {name: np.array([getattr(pieces, _FIELDS[name])], kind) for name, kind in self._inputs.items()}
        return pieces, self._session.run(None, inputs)[0][0].astype(np.float32)

    def ranking(self, text: str) -> list[Intent]:
        if not find_words(text):
            return []
        logits = self._run(text)[1]
        return rank((sigmoid if self._is_multi_label else softmax)(logits), self._labels)[1]

    def slots(self, text: str) -> list[Slot]:
        """Each word takes the tag of its first subword. Trailing punctuation is no part of a slot."""
        pieces, logits = self._run(text)
        words: dict[int, tuple[str, int, int]] = {}
        for word, (start, end), best in zip(pieces.word_ids, pieces.offsets, logits.argmax(-1).tolist(), strict=True):
            if word is not None:
                words[word] = (*words.get(word, (self._labels[best], start))[:2], end)
        found, slots = list(words.values()), []
        for label, first, last in extents([tag for tag, _, _ in found]):
            start, end = found[first][1], found[last][2]
            surface = text[start:end]
            slots.append(Slot(label, end - len(surface.lstrip()), start + len(surface.rstrip(" ,.?!;:") or surface)))
        return slots

"""Trim the pretrained Sentence-BERT to the subwords of Vietnamese text, and quantise it. Nothing is fine-tuned."""

import json
import random
import string
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from tachy_models import write_folder
from tachy_models.training.export import to_onnx
from tachy_models.training.teacher import SMALL
from training import sources

FOREIGN_WORDS, BACKGROUND = 12_000, 500


class Encoder(nn.Module):
    def __init__(self, kept: list[int]) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(SMALL, add_pooling_layer=False, attn_implementation="eager")
        self.bert.set_input_embeddings(nn.Embedding.from_pretrained(self.bert.get_input_embeddings().weight[kept]))

    def forward(self, ids: Tensor) -> Tensor:
        """One unpadded sentence's mean state, with unit length."""
        embeddings = self.bert.embeddings
        positions = embeddings.position_embeddings(torch.arange(ids.shape[0]))
        states = embeddings.word_embeddings(ids) + positions + embeddings.token_type_embeddings.weight[0]
        states = self.bert.encoder(embeddings.LayerNorm(states)[None])[0]
        return nn.functional.normalize(states[0].mean(0), dim=0)


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    tokenizer = AutoTokenizer.from_pretrained(SMALL).backend_tokenizer
    tokenizer.no_padding()
    rows = sources.written_rows()
    words = [row[0] for row in sources.lexicon(data, "syllable_freq")]
    words += [row[0] for row in sources.lexicon(data, "foreign_tokens")[:FOREIGN_WORDS]]
    words += [*map(str, range(1000)), *(row["text"] for row in rows), *sources.sentences("casual")]
    used = {piece for found in tokenizer.encode_batch([word.lower() for word in words]) for piece in found.ids}
    description = json.loads(tokenizer.to_str())
    vocabulary, letters = description["model"]["vocab"], {*"".join(words).lower(), *string.punctuation}
    kept = sorted({*range(4), *used, *(at for at, (piece, _) in enumerate(vocabulary) if piece in letters)})
    description["model"]["vocab"] = [vocabulary[at] for at in kept]
    description["added_tokens"] = []  # so that a message cannot say <s>

    graph = to_onnx(Encoder(kept), {"ids": torch.arange(6)}, ["vector"], free_axes=1, int8=["MatMul"])
    rng = random.Random(seed)
    background = [rng.choice(row["queries"]) for row in rng.sample(rows, BACKGROUND * 3 // 4)]
    background += rng.sample(sources.sentences("casual"), BACKGROUND // 4)
    files = {"tokenizer.json": description, "background.json": {"sentences": background}}
    write_folder(output, "encoder", {"encoder.onnx": graph, **files})

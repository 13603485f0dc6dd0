"""A pretrained multilingual encoder that reads the same word features as a student, so that it can teach one."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from tachy_models.training.student import table_rows, with_words_forgotten
from tachy_models.words import SHAPES

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
XLM_R = "FacebookAI/xlm-roberta-base"
LAYER_DECAY = 0.9
WORD_DROPOUT = 0.015
MOST_TOKENS = 500


class Pretrained(nn.Module):
    """`name` is a model on Hugging Face, or its folder. A word is the sum of its pieces, whose vectors stay frozen."""

    vectors: Tensor
    edges: Tensor

    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__()
        tokenizer = AutoTokenizer.from_pretrained(name)
        self.bert = AutoModel.from_pretrained(name, attention_probs_dropout_prob=0.0, add_pooling_layer=False)
        self.width = self.bert.config.hidden_size
        pieces = self.bert.embeddings.word_embeddings.weight.detach()
        self.bert.embeddings.word_embeddings = None  # kept out of checkpoints
        # The line break that parts two turns has no piece, and becomes the separator.
        spelled = [tokenizer.encode(word, add_special_tokens=False) or [tokenizer.sep_token_id] for word in words]
        vectors = torch.stack([pieces[ids].sum(0) / len(ids) ** 0.5 for ids in spelled])
        self.register_buffer("vectors", vectors, persistent=False)
        self.register_buffer("edges", pieces[[tokenizer.cls_token_id, tokenizer.sep_token_id]], persistent=False)
        self.shape = nn.Embedding.from_pretrained(torch.zeros(2 * SHAPES, self.width), freeze=False)

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            features = with_words_forgotten(features, WORD_DROPOUT)
        word, _, _, shape = (rows.T for rows in table_rows(features.permute(2, 1, 0)))
        opening, closing = self.edges[:, None, None].expand(-1, len(features), 1, -1)
        vectors = torch.cat([opening, self.vectors[word] + self.shape(shape), closing], 1)
        states: Tensor = self.bert(inputs_embeds=vectors).last_hidden_state
        return states[:, 1:-1]

    def word_vectors(self) -> Tensor:
        """One context-free vector for each word, standardised."""
        return nn.functional.layer_norm(self.vectors - self.vectors.mean(0), [self.width])

    def groups(self, rate: float) -> list[dict[str, Any]]:
        """Parameter groups whose learning rate falls from the top layer down."""
        layers = [self.shape, *reversed(self.bert.encoder.layer), self.bert.embeddings]
        return [
            {"params": list(layer.parameters()), "lr": rate * LAYER_DECAY**depth} for depth, layer in enumerate(layers)
        ]

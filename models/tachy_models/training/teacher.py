"""The pretrained multilingual encoder that the shipped taggers learn from."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

# Both cut words into the same pieces. The large one takes three times as long.
SMALL, LARGE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "FacebookAI/xlm-roberta-base"
LAYER_DECAY = 0.9
MOST_PIECES = 4


@cache
def _tokenizer() -> Any:
    return AutoTokenizer.from_pretrained(SMALL)


@cache
def _pieces(token: str) -> list[int]:
    """A token's subword ids. A line break, which also parts two turns, becomes the separator."""
    return _tokenizer().encode(token, add_special_tokens=False)[:MOST_PIECES] or [_tokenizer().sep_token_id]


@cache
def _piece_vectors(pretrained: str) -> Tensor:
    vectors: Tensor = AutoModel.from_pretrained(pretrained).get_input_embeddings().weight.detach()
    return vectors


def word_vectors(words: Sequence[str]) -> Tensor:
    """One context-free vector for each word, standardised."""
    vectors = torch.stack([_piece_vectors(SMALL)[_pieces(word)].mean(0) for word in words])
    return nn.functional.layer_norm(vectors - vectors.mean(0), vectors.shape[1:])


class Teacher(nn.Module):
    """Gives each token the state of its first subword. The subword vectors stay frozen."""

    def __init__(self, pretrained: str = SMALL) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(
            pretrained,
            attention_probs_dropout_prob=0.0,
            add_pooling_layer=False,
            attn_implementation="eager",  # the fused kernel is slower on short sentences
        )
        self.bert.embeddings.word_embeddings = None  # kept out of checkpoints
        self.vectors, self.width = _piece_vectors(pretrained), self.bert.config.hidden_size
        types = self.bert.embeddings.token_type_embeddings.weight.data[[0, -1]]  # XLM-R has only one
        self.bert.embeddings.token_type_embeddings = nn.Embedding.from_pretrained(types, freeze=False)

    def inputs(self, sentences: Sequence[list[str]], segments: Sequence[list[int]]) -> tuple[Tensor, ...]:
        rows, firsts, types = [], [], []
        for tokens, segment in zip(sentences, segments, strict=True):
            ids, first, kinds = [_tokenizer().cls_token_id], [], [0]
            for token, kind in zip(tokens, segment, strict=True):
                first.append(len(ids))
                ids += _pieces(token)
                kinds += [kind] * len(_pieces(token))
            rows.append(torch.tensor([*ids, _tokenizer().sep_token_id]))
            types.append(torch.tensor([*kinds, 0]))
            firsts.append(first)
        pad = nn.utils.rnn.pad_sequence
        return pad(rows, batch_first=True, padding_value=-1), pad(types, batch_first=True), torch.tensor(firsts)

    def forward(self, ids: Tensor, types: Tensor, firsts: Tensor) -> Tensor:
        output = self.bert(inputs_embeds=self.vectors[ids], attention_mask=ids >= 0, token_type_ids=types)
        states: Tensor = output.last_hidden_state
        return states.gather(1, firsts[..., None].expand(-1, -1, self.width))

    def groups(self, rate: float) -> list[dict[str, Any]]:
        """Parameter groups whose learning rate falls from the top layer down."""
        layers = [*reversed(self.bert.encoder.layer), self.bert.embeddings]
        return [
            {"params": list(layer.parameters()), "lr": rate * LAYER_DECAY**depth} for depth, layer in enumerate(layers)
        ]

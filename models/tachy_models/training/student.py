"""The small encoder that ships: two bidirectional LSTM layers over word features."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from tachy_models.words import SHAPES, SPELLING_BUCKETS, UNKNOWN, WordFeatures, word_key

PAIR_BUCKETS = 32_749
PAIR_WIDTH = 32
WORD_DROPOUT = 0.04


def repeated_words(sentences: Iterable[list[str]]) -> list[str]:
    counts = Counter(token.lower() for tokens in sentences for token in tokens)
    return [token for token, count in counts.most_common() if count > 1]


def word_list(words: Sequence[str]) -> list[str]:
    """The first spelling of each distinct word, after the entry for unknown ones."""
    return ["<unk>", *sorted({word_key(word): word for word in reversed(words)}.values())]


def table_rows(features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """From [feature, token, sentence] to each token's row in the word, spelling, pair and shape tables."""
    word, spelling, shape, segment = (features[at] for at in range(4))
    previous = nn.functional.pad(word, (0, 0, 1, 0))[:-1]
    return word, spelling, (previous * 20_011 + word).fmod(PAIR_BUCKETS), shape + SHAPES * segment


class Student(nn.Module):
    """With the teacher's `pretrained` word vectors, a word unseen in training still means something."""

    def __init__(
        self, words: list[str], pretrained: Tensor | None, dropout: float, size: int = 128, hidden: int = 128
    ) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.features = WordFeatures([word_key(word) for word in words])
        self.sizes = {"size": size, "hidden": hidden}
        self.pretrained = pretrained
        self.project = None if pretrained is None else nn.Linear(pretrained.shape[1], size)
        self.word = nn.Embedding(len(words), size)
        self.spelling = nn.Embedding(SPELLING_BUCKETS, PAIR_WIDTH)
        self.pair = nn.Embedding(PAIR_BUCKETS, PAIR_WIDTH)
        self.shape = nn.Embedding(2 * SHAPES, size)
        for table in (self.word, self.spelling, self.pair, self.shape):
            nn.init.normal_(table.weight, std=0.02)
        self.lower = nn.LSTM(size + 2 * PAIR_WIDTH, hidden, bidirectional=True, batch_first=True)
        self.upper = nn.LSTM(self.width, hidden, bidirectional=True, batch_first=True)
        self.norm = nn.LayerNorm(self.width)
        self.drop = nn.Dropout(dropout)

    def inputs(self, sentences: Sequence[list[str]], segments: Sequence[list[int]]) -> tuple[Tensor, ...]:
        packed = bytearray().join(self.features.of(token) for tokens in sentences for token in tokens)
        features = torch.frombuffer(packed, dtype=torch.int64).view(len(sentences), -1, 4)
        features[..., -1] = torch.tensor(segments)
        if self.training:
            features[..., 0].masked_fill_(torch.rand(features.shape[:2]) < WORD_DROPOUT, UNKNOWN)
        return (features,)

    def forward(self, features: Tensor) -> Tensor:
        word, spelling, pair, shape = (rows.T for rows in table_rows(features.permute(2, 1, 0)))
        vectors = self.word(word) + self.shape(shape)
        if self.project is not None and self.pretrained is not None:
            vectors = vectors + self.project(self.pretrained[word])
        lower = self.lower(self.drop(torch.cat([vectors, self.spelling(spelling), self.pair(pair)], -1)))[0]
        states: Tensor = self.drop(self.norm(lower + self.upper(self.drop(lower))[0]))
        return states

    def add_words(self, words: Sequence[str]) -> None:
        """Each new word starts out as the unknown word, and older ones keep their ids."""
        known, table = self.features.words, self.word.weight.data
        new = sorted({word_key(word) for word in words} - set(known))
        self.features = WordFeatures([*known, *new])
        self.word = nn.Embedding.from_pretrained(torch.cat([table, table[[UNKNOWN] * len(new)]]), freeze=False)

    def freeze(self) -> None:
        """Fold the pretrained vectors into the word table."""
        if self.project is not None:
            self.word.weight.data += self.project(self.pretrained).detach()
            self.project = None

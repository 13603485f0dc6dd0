"""The small encoder that ships: two bidirectional LSTM layers over word features."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from tachy_models.words import SHAPES, SPELLING_BUCKETS, UNKNOWN, WordFeatures, word_key
from training import sources
from training.teacher import word_vectors

PAIR_BUCKETS = 32_749
PAIR_WIDTH = 32
WORD_DROPOUT = 0.04


def choose_words(data: Path, sentences: Iterable[list[str]]) -> list[str]:
    """Common syllables and foreign words, and whatever the task's own sentences repeat."""
    counts = Counter(token.lower() for tokens in sentences for token in tokens)
    words = [token for token, count in counts.most_common() if count > 1]
    words += [row[0] for row in sources.lexicon(data, "syllable_freq")[:5500]]
    words += [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:2500]]
    spellings = {word_key(word): word for word in reversed(words)}
    return ["<unk>", *sorted(spellings.values())]


class Student(nn.Module):
    """Starts from the teacher's word vectors, so that a word unseen in training still means something."""

    def __init__(self, words: list[str], size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.features = WordFeatures([word_key(word) for word in words])
        self.pretrained = word_vectors(words)
        self.project: nn.Linear | None = nn.Linear(self.pretrained.shape[1], size)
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
        features = torch.tensor([[self.features.of(token) for token in tokens] for tokens in sentences])
        if self.training:
            features[..., 0].masked_fill_(torch.rand(features.shape[:2]) < WORD_DROPOUT, UNKNOWN)
        return (torch.cat([features, torch.tensor(segments)[..., None]], -1),)

    def forward(self, features: Tensor) -> Tensor:
        word, spelling, shape, segment = features.unbind(-1)
        vectors = self.word(word) + self.shape(shape + SHAPES * segment)
        if self.project is not None:
            vectors = vectors + self.project(self.pretrained[word])
        previous = torch.cat([torch.zeros_like(word[:, :1]), word[:, :-1]], 1)
        pairs = self.pair((previous * 20_011 + word) % PAIR_BUCKETS)
        lower = self.lower(self.drop(torch.cat([vectors, self.spelling(spelling), pairs], -1)))[0]
        states: Tensor = self.drop(self.norm(lower + self.upper(self.drop(lower))[0]))
        return states

    def freeze(self) -> None:
        """Fold the pretrained vectors into the word table, for export."""
        if self.project is not None:
            self.word.weight.data += self.project(self.pretrained).detach()
            self.project = None

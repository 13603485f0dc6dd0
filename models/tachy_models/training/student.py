"""The small encoder that ships: two bidirectional LSTM layers over word features."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from tachy_models.words import SHAPES, SPELLING_BUCKETS, UNKNOWN, WordFeatures, word_key

PAIR_BUCKETS = 32_749
PAIR_WIDTH = 32
PAIR_MULTIPLIER = 20_011  # hashes a word together with the one before it
WORD_DROPOUT = 0.04


def repeated_words(sentences: Iterable[list[str]]) -> list[str]:
    counts = Counter(token.lower() for tokens in sentences for token in tokens)
    return [token for token, count in counts.most_common() if count > 1]


def word_list(words: Sequence[str]) -> list[str]:
    """The first spelling of each distinct word, after the entry for unknown ones."""
    first_spellings = {word_key(word): word for word in reversed(words)}
    return ["<unk>", *sorted(first_spellings.values())]


def feature_tensor(features: WordFeatures, sentences: Sequence[list[str]], context_lengths: Sequence[int]) -> Tensor:
    """[sentence, token, feature] for equally long sentences. Each begins with so many tokens of earlier turns."""
    packed = bytearray().join(features.of(token) for tokens in sentences for token in tokens)
    tensor = torch.frombuffer(packed, dtype=torch.int64).view(len(sentences), -1, 4)
    tensor[..., -1] = torch.arange(tensor.shape[1]) < torch.tensor(context_lengths)[:, None]
    return tensor


def table_rows(features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """From [feature, token, sentence] to each token's row in the word, spelling, pair and shape tables."""
    word, spelling, shape, segment = (features[at] for at in range(4))
    previous = nn.functional.pad(word, (0, 0, 1, 0))[:-1]
    pair = (previous * PAIR_MULTIPLIER + word).fmod(PAIR_BUCKETS)
    return word, spelling, pair, shape + SHAPES * segment


def with_words_forgotten(features: Tensor, share: float) -> Tensor:
    """Some words read as unknown ones, so that a network learns to do without them."""
    features = features.clone()
    features[..., 0].masked_fill_(torch.rand(features.shape[:2], device=features.device) < share, UNKNOWN)
    return features


class Student(nn.Module):
    """With the teacher's `pretrained` word vectors, a word unseen in training still means something."""

    pretrained: Tensor | None

    def __init__(
        self, words: list[str], pretrained: Tensor | None, dropout: float, size: int = 128, hidden: int = 128
    ) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.features = WordFeatures([word_key(word) for word in words])
        self.sizes = {"size": size, "hidden": hidden}
        self.register_buffer("pretrained", pretrained, persistent=False)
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
        return (feature_tensor(self.features, sentences, list(map(sum, segments))),)

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            features = with_words_forgotten(features, WORD_DROPOUT)
        word, spelling, pair, shape = (rows.T for rows in table_rows(features.permute(2, 1, 0)))
        vectors = self.word(word) + self.shape(shape)
        if self.project is not None and self.pretrained is not None:
            vectors = vectors + self.project(self.pretrained[word])
        vectors = torch.cat([vectors, self.spelling(spelling), self.pair(pair)], -1)
        with torch.autocast("cuda", enabled=False):  # a GPU would run an LSTM in float16, where gradients vanish
            lower, _ = self.lower(self.drop(vectors))
            upper, _ = self.upper(self.drop(lower))
        states: Tensor = self.drop(self.norm(lower + upper))
        return states

    def add_words(self, words: Sequence[str]) -> None:
        """Each new word starts out as the unknown word, and older ones keep their ids."""
        known = self.features.words
        new = sorted({word_key(word) for word in words} - set(known))
        table = self.word.weight.data
        self.features = WordFeatures([*known, *new])
        self.word = nn.Embedding.from_pretrained(torch.cat([table, table[[UNKNOWN] * len(new)]]), freeze=False)

    def freeze(self) -> None:
        """Fold the pretrained vectors into the word table."""
        if self.project is not None:
            self.word.weight.data += self.project(self.pretrained).detach()
            self.project = None

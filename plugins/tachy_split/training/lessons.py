"""Tagged messages as batches of tensors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tachy_models.training.fitting import batches
from tachy_models.training.pretrained import MOST_TOKENS
from tachy_models.training.student import feature_tensor
from tachy_models.words import WordFeatures, is_word
from tachy_split.sequence import ASKS, CUT, DROP, FIRST_SLOT, TAGS
from tachy_split.training.tagged import Tagged, as_the_tagger_reads

TOKENS_A_ROW = 24  # long messages go in smaller batches


class Lesson(NamedTuple):
    """Equally long messages, and what a network should answer. Each slot has two pointers: first and last."""

    features: Tensor  # [message, token, feature]
    tags: Tensor  # [message, token, tag], as chances
    is_known: Tensor  # [message, token, tag]
    pointers: Tensor  # [3, n]: the message, pointer and token of each pointer that matters
    sources: Tensor  # [n, token]: where each of those points, weighted by the chance that it is needed

    def to(self, device: torch.device) -> "Lesson":
        return Lesson(*(tensor.to(device) for tensor in self))


def lessons_of(examples: Iterable[Tagged], features: WordFeatures, size: int) -> list[Lesson]:
    read = [tagged for tagged in map(as_the_tagger_reads, examples) if tagged and len(tagged.tokens) <= MOST_TOKENS]
    return [_lesson(batch, features) for batch in batches(read, size, size * TOKENS_A_ROW)]


def _lesson(batch: Sequence[Tagged], features: WordFeatures) -> Lesson:
    length = len(batch[0].tokens)
    tags = np.zeros((len(batch), length, TAGS), np.float16)
    is_known = np.zeros(tags.shape, bool)
    pointers = []
    sources = []
    for row, tagged in enumerate(batch):
        if not tagged.is_labelled:
            continue
        is_known[row, tagged.first :, :ASKS] = True
        tags[row, list(tagged.cuts), CUT] = 1
        tags[row, list(tagged.drops), DROP] = 1
        if tagged.asks is not None:
            is_known[row, tagged.first :, ASKS] = True
            asking_words = [at for at in tagged.asks if at < length and is_word(tagged.tokens[at])]
            tags[row, asking_words, ASKS] = 1
        for (at, side), (first, last) in tagged.copies.items():
            tags[row, at, FIRST_SLOT + side] = 1
            pointers += [(row, 2 * side, at), (row, 2 * side + 1, at)]
            sources += [first, last]
    return Lesson(
        feature_tensor(features, [tagged.tokens for tagged in batch], [tagged.first for tagged in batch]),
        torch.from_numpy(tags),
        torch.from_numpy(is_known),
        torch.tensor(pointers, dtype=torch.int64).view(-1, 3).T,
        torch.from_numpy(np.eye(length, dtype=np.float16)[sources]),
    )

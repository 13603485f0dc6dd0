"""What the recipes of the NLU and the encoder share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from tachy_models.training.fitting import DEVICE
from tachy_models.training.student import word_list
from training import sources

COMMON_SYLLABLES = 5500
COMMON_FOREIGN_WORDS = 2500


def student_words(data: Path, own: Iterable[str]) -> list[str]:
    """A word list that covers everyday Vietnamese as well as the task's `own` words."""
    syllables = [row[0] for row in sources.lexicon(data, "syllable_freq")[:COMMON_SYLLABLES]]
    foreign = [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:COMMON_FOREIGN_WORDS]]
    return word_list([*own, *syllables, *foreign])


def shuffled_rows(tables: Sequence[Tensor], size: int) -> list[tuple[int, Tensor]]:
    """Batches that cover every table once. Each is a table's number, and some of its row numbers."""
    return [
        (number, rows)
        for number, table in enumerate(tables)
        for rows in torch.randperm(len(table), device=DEVICE).split(size)
    ]


def pooled(states: Tensor) -> Tensor:
    """Each sentence's mean state and highest state, side by side."""
    # onnxruntime's plain mean adds in another order for one sentence than for several.
    means = nn.functional.adaptive_avg_pool1d(states.transpose(1, 2), 1).flatten(1)
    return torch.cat([means, states.amax(1)], -1)

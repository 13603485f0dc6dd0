"""Hold some examples out, to see how a model does on text that it has not met."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tachy_toolkit.labelled.datasets import Example

FOLDS = 5
ENOUGH_HELD_OUT = 1000  # examples; a large set reaches that in fewer folds


class Fold(NamedTuple):
    """Numbers of examples, in a random order."""

    seen: list[int]
    unseen: list[int]


def folds_of(examples: Sequence[Example], rng: random.Random) -> list[Fold]:
    """Every intent has its share of each fold. Copies of a text stay together, and an intent's only text is kept."""
    shuffled = rng.sample(range(len(examples)), len(examples))
    texts = [example.text.lower() for example in examples]
    texts_of_intent: dict[str, dict[str, None]] = defaultdict(dict)
    for number in shuffled:
        texts_of_intent[examples[number].intent][texts[number]] = None
    dealt = [text for own in texts_of_intent.values() if len(own) > 1 for text in own]
    fold_of_text = {text: at % FOLDS for at, text in enumerate(dealt)}

    needed = math.ceil(ENOUGH_HELD_OUT * FOLDS / len(examples))
    folds = []
    for fold in sorted(set(fold_of_text.values()))[:needed]:
        seen = [number for number in shuffled if fold_of_text.get(texts[number]) != fold]
        unseen = [number for number in shuffled if fold_of_text.get(texts[number]) == fold]
        folds.append(Fold(seen, unseen))
    return folds

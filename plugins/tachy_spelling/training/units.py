"""What the context network tells apart: the model's words, and then the phrases that short forms stand for."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tachy_models.words import unaccent
from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.short_forms import short_forms
from tachy_spelling.training.rivals import find_rivals

RIVALS = 12
CONTRASTS = 48
SLIP_CONTRAST = 0.3  # most mistakes in use are between words with the same letters, which count 1


class Units(NamedTuple):
    phrases: list[list[int]]  # the word ids of each
    rows: Ids  # an embedding for each word, and then for each word's bare letters
    rivals: Ids  # for each unit, the words that it may be a slip for
    # For each unit, those that it must be told from, and how much that matters. The relation is mutual.
    contrasts: Ids
    contrast_weights: Floats


def describe_units(lexicon: Lexicon, counts: Floats) -> Units:
    """`counts` has each word's frequency."""
    size = len(lexicon.words)
    phrases = [list(map(lexicon.id_of, phrase.split())) for phrase in lexicon.phrases]
    rivals = find_rivals(lexicon, counts, RIVALS)
    same_letters = defaultdict(list)
    for number, word in enumerate(lexicon.words):
        same_letters[unaccent(word)].append(number)
    bare_rows = np.arange(size)
    ambiguous = [group for group in same_letters.values() if len(group) > 1]
    for number, group in enumerate(ambiguous):
        bare_rows[group] = size + number

    weights: dict[tuple[int, int], float] = {}
    for units in [*ambiguous, *_meanings_of_one_form(lexicon)]:
        weights |= dict.fromkeys(combinations(sorted(units), 2), 1.0)
    for place in range(RIVALS):
        for typed in np.flatnonzero(rivals.chances[:, place]).tolist():
            rival = int(rivals.ids[typed, place])
            weights.setdefault((min(typed, rival), max(typed, rival)), SLIP_CONTRAST)
    for_phrases = ((0, len(phrases)), (0, 0))
    return Units(
        phrases,
        np.concatenate([np.arange(size), bare_rows]),
        np.pad(rivals.ids, for_phrases),
        *_as_table(weights, size + len(phrases)),
    )


def _meanings_of_one_form(lexicon: Lexicon) -> list[set[int]]:
    groups = []
    for forms in (short_forms("customer"), short_forms("social")):
        for meanings in forms.values():
            units = {lexicon.unit_of(meaning.text) for meaning in meanings}
            groups.append({unit for unit in units if unit >= len(CLASSES)})
    return groups


def _as_table(weights: dict[tuple[int, int], float], size: int) -> tuple[Ids, Floats]:
    """Each pair goes in the rows of both its units, or of neither if one is full. The weightiest come first."""
    ids = np.zeros((size, CONTRASTS), np.int64)
    table = np.zeros((size, CONTRASTS))
    filled = [0] * size
    for (first, second), weight in weights.items():
        if max(filled[first], filled[second]) < CONTRASTS:
            for unit, other in ((first, second), (second, first)):
                ids[unit, filled[unit]] = other
                table[unit, filled[unit]] = weight
                filled[unit] += 1
    return ids, table

"""Make a tagged message look like what the spelling stage really hands on."""

import random
from dataclasses import replace

from tachy_models.words import is_word, unaccent
from tachy_split.training.tags import Tagged


def roughen(tagged: Tagged, rng: random.Random) -> Tagged:
    """Vary case and punctuation, and leave the sort of errors that spelling correction misses."""
    tokens, choice = list(tagged.tokens), rng.random()
    if choice < 0.2:
        tokens = [token.lower() for token in tokens]
    elif choice < 0.3:
        tokens[tagged.first] = tokens[tagged.first][0].upper() + tokens[tagged.first][1:]
    if rng.random() < 0.15:
        tokens = [unaccent(token) if is_word(token) and rng.random() < 0.08 else token for token in tokens]
    tagged = replace(tagged, tokens=tokens)
    return _without_punctuation(tagged) if rng.random() < 0.2 else tagged


def _without_punctuation(tagged: Tagged) -> Tagged:
    kept = [at for at, token in enumerate(tagged.tokens) if token not in ",.?!;"]
    moved = {old: new for new, old in enumerate(kept)}
    return Tagged(
        [tagged.tokens[at] for at in kept],
        sum(at < tagged.first for at in kept),
        {moved[at] for at in tagged.cuts},
        {moved[at] for at in tagged.drops},
        {(moved[at], slot): [(moved[a], moved[b]) for a, b in spans] for (at, slot), spans in tagged.copies.items()},
    )

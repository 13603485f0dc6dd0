"""Vary a tagged message in the ways that do not change its requests."""

import random
from dataclasses import replace

from tachy_models.words import is_word, unaccent
from tachy_split.training.tagged import Tagged, retokenised

PAUSES = frozenset(",.?!;…")
LOWER_CASE = 0.25
CAPITALISED = 0.1
UPPER_CASE = 0.005
WITH_BARE_WORDS = 0.1
BARE_WORD = 0.08
NO_PUNCTUATION = 0.17
OTHER_PUNCTUATION = 0.15
# What a careless writer may put for one mark.
STAND_INS = {
    ".": (["."], [","], [], [".", ".", "."]),
    ",": ([","], [","], ["."], []),
    "?": (["?"], ["."], [","], []),
}


def roughen(tagged: Tagged, rng: random.Random) -> Tagged:
    tagged = replace(tagged, tokens=_recased(tagged, rng))
    if rng.random() < WITH_BARE_WORDS:
        tagged.tokens = [
            unaccent(word) if is_word(word) and rng.random() < BARE_WORD else word for word in tagged.tokens
        ]
    choice = rng.random()
    if choice < NO_PUNCTUATION:
        return retokenised(tagged, [[] if token in PAUSES else [token] for token in tagged.tokens])
    if choice < NO_PUNCTUATION + OTHER_PUNCTUATION:
        parts = [rng.choice(STAND_INS[token]) if token in STAND_INS else [token] for token in tagged.tokens]
        return retokenised(tagged, parts)
    return tagged


def _recased(tagged: Tagged, rng: random.Random) -> list[str]:
    tokens = list(tagged.tokens)
    choice = rng.random()
    if choice < LOWER_CASE:
        return [token.lower() for token in tokens]
    if choice < LOWER_CASE + UPPER_CASE:
        return [token.upper() for token in tokens]
    if choice < LOWER_CASE + UPPER_CASE + CAPITALISED:
        opening = tokens[tagged.first]
        tokens[tagged.first] = opening[0].upper() + opening[1:]
    return tokens

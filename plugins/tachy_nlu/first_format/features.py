"""The named features that a format 1 folder has weights for."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from tachy_models.words import shape_of
from tachy_nlu.forms import forms_of
from tachy_nlu.hints import Marks

WORDS_BEHIND = 5  # that count without their order


def gram_counts(words: Sequence[str], marks: Marks) -> list[Counter[str]]:
    """The query's word n-grams, and its letter n-grams."""
    forms = [forms_of(word) for word in words]
    bare_words = [form.bare for form in forms]
    of_words = Counter(f"w {form.key}" for form in forms)
    of_words.update(f"u {bare}" for bare in bare_words)
    of_words.update(f"p {left} {right}" for left, right in pairwise(["^", *bare_words, "$"]))
    of_words.update(f"h {mark}" for own in marks for mark in own if mark.startswith("B"))
    return [of_words, Counter(f"c{gram}" for form in forms for gram in form.letter_grams)]


def weighted(
    groups: Sequence[Counter[str]], known: Mapping[str, Sequence[float]], rarest: float
) -> tuple[list[int], list[float]]:
    """TF-IDF. `known` gives a gram's id and IDF. An unknown gram still counts towards the length."""
    ids = []
    values = []
    for counts in groups:
        weights = {}
        for gram, count in counts.items():
            rarity = known[gram][1] if gram in known else rarest
            weights[gram] = (1 + math.log(count)) * rarity
        length = math.sqrt(len(groups) * sum(weight**2 for weight in weights.values()))
        for gram, weight in weights.items():
            if gram in known:
                ids.append(int(known[gram][0]))
                values.append(weight / length)
    return ids, values


def word_features(words: Sequence[str], marks: Marks, intent: str) -> list[list[str]]:
    """What the slot tagger knows about each word."""
    own_keys = [forms_of(word).key for word in words]
    keys = ["^", "^", *own_keys, "$", "$"]
    shapes = [-1, *map(shape_of, words), -1]
    rows = []
    for at, word in enumerate(words):
        far_left, left, own, right, far_right = keys[at : at + 5]
        before, shape, after = shapes[at : at + 3]
        row = [f"0 {own}", f"u {forms_of(word).bare}", f"-1 {left}", f"+1 {right}", f"-2 {far_left}", f"+2 {far_right}"]
        row += [f"-0 {left} {own}", f"0+ {own} {right}", f"-- {far_left} {left}", f"++ {right} {far_right}"]
        row += [f"i {intent}", f"i0 {intent} {own}", f"i- {intent} {left}", f"i+ {intent} {right}"]
        row += [f"s {shape}", f"s- {before} {shape}", f"s+ {shape} {after}", f"ls {left} {shape}"]
        row += [f"b {key}" for key in dict.fromkeys(own_keys[max(at - WORDS_BEHIND, 0) : at])]
        row += [f"h {mark}" for mark in marks[at]]
        row += [f"h- {left} {mark}" for mark in marks[at]]
        rows.append(row)
    return rows

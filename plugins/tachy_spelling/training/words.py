"""Build `lexicon.json`: the word list, and what is known about names and foreign words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tachy_models.words import TOKEN, unaccent
from tachy_spelling.candidates import CandidateFinder
from tachy_spelling.language import bare
from tachy_spelling.lexicon import ALPHABET, CLASSES, model_key
from tachy_spelling.short_forms import short_forms
from tachy_spelling.styles import Cause
from tachy_spelling.syllables import Syllable, is_syllable
from tachy_spelling.training.streams import Text

SIZE = 8192  # words with an id of their own
MOST_FOREIGN = 40_000
LEAST_COUNT = 4
COMMON_ENGLISH = 6000
TYPO_MARGIN = 8  # a near-syllable is a word if it is this much commoner than slips would make it
LIKELIEST_SLIP = 0.01
# An English word of rank r is given 1 / (ENGLISH_SCALE * (r + ENGLISH_OFFSET)) of all foreign words.
ENGLISH_SCALE = 40
ENGLISH_OFFSET = 1000
SHORTEST_BRAND = 4  # letters; a shorter one is as likely a slip or a short form


class NameLists(NamedTuple):
    english: Sequence[str]  # words, commonest first
    places: Sequence[str]  # provinces and districts
    given_names: Sequence[str]
    brands: Sequence[str]  # of drugs and shops
    small_places: Sequence[str]


def build_lexicon(counts: Counter[str], chat_words: set[str], formal: Text, names: NameLists) -> dict[str, Any]:
    """`counts` has the weighted count of each token. `formal` shows which words take a capital."""
    spellings = Counter[str]()
    others = Counter[str]()
    for token, count in counts.items():
        syllable = Syllable.parse(token)
        if syllable.is_valid:
            spellings[syllable.spell()] += count
        elif token.isalpha():
            others[token.lower()] += count
    spellings = _frequent(spellings)
    others = _frequent(others)
    trusted = {*names.english[:COMMON_ENGLISH], *chat_words.intersection(names.english)}
    typos = _typos([*others, *names.english], others, spellings) - trusted
    others = Counter({word: count for word, count in others.items() if word not in typos})

    syllables = Counter[str]()
    for word, count in spellings.items():
        syllables[model_key(word)] += count
    listed = dict(syllables) | dict(others.most_common(SIZE - len(CLASSES) - len(syllables)))
    words = [*CLASSES, *sorted(listed, key=lambda word: (-listed[word], word))]
    foreign = {word: count for word, count in others.most_common(MOST_FOREIGN) if word not in listed}
    total = max(sum(foreign.values()), SIZE)
    for rank, word in enumerate(names.english):
        if word not in listed and word not in typos:
            expected = total // (ENGLISH_SCALE * (rank + ENGLISH_OFFSET))
            foreign[word] = foreign.get(word, 0) + max(expected, 2 * LEAST_COUNT)
    return {
        "words": words,
        "phrases": _phrases(),
        "spellings": {word: round(count / syllables[model_key(word)], 3) for word, count in spellings.most_common()},
        "capitals": _capitals(formal, words),
        "foreign": {word: float(f"{count / total:.1e}") for word, count in foreign.items()},
        "english": list(names.english),
        "letter_costs": _letter_costs(foreign),
        **name_tables(names),
    }


def name_tables(names: NameLists) -> dict[str, list[str]]:
    brand_words = {word for name in names.brands for word in TOKEN.findall(name.lower())}
    odd_names = set()
    odd_words: set[str] = set()
    at_risk = [name for name in names.brands if any(map(is_syllable, name.split()))]
    for name in [*names.places, *names.small_places, *at_risk]:
        for pair in pairwise(TOKEN.findall(name.lower())):
            if all(map(str.isalpha, pair)) and any(map(_is_odd, pair)):
                odd_names.add(unaccent(" ".join(pair)))
                odd_words.update(filter(_is_odd, pair))
    return {
        "places": sorted(set(map(bare, names.places))),
        "given_names": sorted({bare(part) for name in names.given_names for part in (name, name.split()[-1])}),
        "brands": sorted(word for word in brand_words if len(word) >= SHORTEST_BRAND and _is_odd(word)),
        "odd_names": sorted(odd_names),
        "odd_spellings": sorted({*odd_words, *map(unaccent, odd_words)}),
    }


def _is_odd(word: str) -> bool:
    """Whether it is no syllable even without its marks, as `kạn` is and the misspelt `hòang` is not."""
    return word.isalpha() and len(word) > 2 and not is_syllable(unaccent(word))


def _frequent(counts: Counter[str]) -> Counter[str]:
    return Counter({word: count for word, count in counts.items() if count >= LEAST_COUNT})


def _phrases() -> list[str]:
    meanings = [*short_forms("customer").values(), *short_forms("social").values()]
    return sorted({meaning.text for options in meanings for meaning in options if " " in meaning.text})


def _letter_costs(words: Iterable[str]) -> list[float]:
    """A letter trigram model of foreign words, smoothed towards bigrams."""
    counts = np.zeros((len(ALPHABET),) * 3)
    for word in words:
        if re.fullmatch("[a-z]+", word):
            letters = [ALPHABET.index(letter) for letter in f"^^{word}^"]
            np.add.at(counts, (letters[:-2], letters[1:-1], letters[2:]), 1)
    bigrams = counts.sum(0) + 0.5
    counts += 10 * bigrams / bigrams.sum(-1, keepdims=True)
    probabilities = counts / counts.sum(-1, keepdims=True)
    costs: list[float] = (-np.log(probabilities)).round(1).ravel().tolist()
    return costs


def _capitals(text: Text, words: list[str]) -> list[float]:
    """Each word's smoothed share of capitals, where it follows a word or a comma."""
    is_inside_sentence = np.append(False, text.map(lambda token: token[0].isalnum() or token == ",", np.bool_)[:-1])
    capitalised = Counter[str]()
    total = Counter[str]()
    for token, count in text.counts(is_inside_sentence).items():
        key = model_key(token)
        total[key] += count
        if token[0].isupper():
            capitalised[key] += count
    return [round((capitalised[word] + 0.3) / (total[word] + 2), 3) for word in words]


def _typos(words: list[str], others: Counter[str], spellings: Counter[str]) -> set[str]:
    """The corpus has typos of its own: near-syllables that are far rarer than the syllable they resemble."""
    finder = CandidateFinder(dict.fromkeys(spellings, 1.0), short_forms={})
    bare_syllables = set(map(unaccent, spellings))
    typos = set()
    for word in words:
        has_keys_left_in = word.endswith("oong")
        if word.isascii() and word not in bare_syllables and not has_keys_left_in:
            continue
        slips = [found for found in finder.find(word) if found.cause not in (Cause.STRIPPED, Cause.TONELESS)]
        expected = sum(spellings[slip.text] * min(slip.chance, LIKELIEST_SLIP) for slip in slips)
        if others[word] < TYPO_MARGIN * expected + 3 * LEAST_COUNT:
            typos.add(word)
    return typos

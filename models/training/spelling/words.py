"""Build `lexicon.json`: the word list, and what is known about names and foreign words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer

from tachy_models.words import TOKEN, unaccent
from tachy_spelling.candidates import CandidateFinder
from tachy_spelling.lexicon import ALPHABET, CLASSES, model_key
from tachy_spelling.styles import Source
from tachy_spelling.syllables import Syllable
from training import sources
from training.spelling.texts import Register

SIZE = 8192
LEAST_COUNT = 4
WEIGHTS = {"formal": 1, "everyday": 3, "spoken": 5, "chat": 60, "reports": 5}
ENGLISH_VOCABULARY = "google-bert/bert-base-uncased"  # its whole words come in order of frequency
COMMON_ENGLISH = 6000
TYPO_MARGIN = 8
_MID_SENTENCE = re.compile(r"(?<=[\w,] )\w+")


def _count(registers: dict[str, Register], pattern: re.Pattern[str], every: int) -> Counter[str]:
    """Weighted token counts, reading one formal line in `every`."""
    total = Counter[str]()
    for name, register in registers.items():
        counts = Counter[str]()
        for line in register.seen[:: every if name == "formal" else 1]:
            counts.update(pattern.findall(line))
        total.update({token: count * WEIGHTS[name] for token, count in counts.items() if token.isalpha()})
    return total


def _english() -> list[str]:
    vocabulary = AutoTokenizer.from_pretrained(ENGLISH_VOCABULARY).get_vocab()
    words = sorted(vocabulary, key=vocabulary.__getitem__)
    return ["a", "i", *(word for word in words if re.fullmatch("[a-z]{2,}", word))]


def _letter_costs(words: Iterable[str]) -> list[float]:
    """A letter trigram model of foreign words, smoothed towards bigrams."""
    size = len(ALPHABET)
    counts = np.zeros((size,) * 3)
    for word in words:
        if re.fullmatch("[a-z]+", word):
            letters = [ALPHABET.index(letter) for letter in f"^^{word}^"]
            np.add.at(counts, (letters[:-2], letters[1:-1], letters[2:]), 1)
    bigrams = counts.sum(0) + 0.5
    counts += 10 * bigrams / bigrams.sum(-1, keepdims=True)
    costs: list[float] = (-np.log(counts / counts.sum(-1, keepdims=True))).round(1).ravel().tolist()
    return costs


def _capitals(registers: dict[str, Register], words: list[str]) -> list[float]:
    capital, total = Counter[str](), Counter[str]()
    for token, count in _count({"formal": registers["formal"]}, _MID_SENTENCE, every=4).items():
        total[key := model_key(token)] += count
        capital[key] += count * token[0].isupper()
    return [round((capital[word] + 0.3) / (total[word] + 2), 3) for word in words]


def _typos(words: list[str], others: Counter[str], spellings: Counter[str]) -> set[str]:
    """The corpus has typos of its own: near-syllables that are far rarer than the syllable they resemble."""
    finder, bare = CandidateFinder(dict.fromkeys(spellings, 1.0)), {unaccent(word) for word in spellings}
    typos = set()
    for word in words:
        if word in bare or not word.isascii():
            slips = [found for found in finder.find(word) if found.source != Source.STRIPPED]
            expected = sum(spellings[found.text] * min(found.chance, 0.01) for found in slips)
            if others[word] < TYPO_MARGIN * expected + 3 * LEAST_COUNT:
                typos.add(word)
    return typos


def build_lexicon(data: Path, registers: dict[str, Register]) -> dict[str, Any]:
    spellings, others = Counter[str](), Counter[str]()
    for token, count in _count(registers, TOKEN, every=1).items():
        syllable = Syllable.parse(token)
        if syllable.is_valid:
            spellings[syllable.spell()] += count
        else:
            others[token.lower()] += count
    spellings = Counter({word: count for word, count in spellings.items() if count >= LEAST_COUNT})
    english = _english()
    chat = {token.lower() for line in registers["chat"].seen for token in TOKEN.findall(line)}
    frequent = [word for word, count in others.items() if count >= LEAST_COUNT]
    typos = (
        _typos([*frequent, *english], others, spellings) - set(english[:COMMON_ENGLISH]) - chat.intersection(english)
    )
    others = Counter({word: others[word] for word in frequent if word not in typos})

    syllables: dict[str, int] = defaultdict(int)
    for word, count in spellings.items():
        syllables[model_key(word)] += count
    listed = syllables | dict(others.most_common(SIZE - len(CLASSES) - len(syllables)))
    words = [*CLASSES, *sorted(listed, key=lambda word: (-listed[word], word))]
    foreign = {word: count for word, count in others.most_common(40_000) if word not in listed}
    total = sum(foreign.values())
    for rank, word in enumerate(english):
        if word not in listed and word not in typos:
            foreign[word] = foreign.get(word, 0) + max(total // (40 * (rank + 1000)), 2 * LEAST_COUNT)
    given_names = [row[0] for row in sources.lexicon(data, "given_names")]
    return {
        "words": words,
        "spellings": {word: round(count / syllables[model_key(word)], 3) for word, count in spellings.most_common()},
        "capitals": _capitals(registers, words),
        "foreign": {word: float(f"{count / total:.1e}") for word, count in foreign.items()},
        "english": english,
        "places": sorted({unaccent(name.lower()) for name in sources.place_names(data, levels=2)}),
        "given_names": sorted({unaccent(n.lower()) for name in given_names for n in (name, name.split()[-1])}),
        "letter_costs": _letter_costs(foreign),
    }

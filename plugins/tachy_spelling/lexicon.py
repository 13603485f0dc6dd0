"""The language model's words, and what is known about every other token."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tachy_models.words import is_word, unaccent
from tachy_spelling.syllables import Syllable

# Tokens outside the word list are modelled by class. BACKOFF marks a history's weight in the trigram table.
CLASSES = ("<s>", "<pause>", "<symbol>", "<number>", "<code>", "<foreign>", "<name>", "<backoff>")
BOUNDARY, PAUSE, SYMBOL, NUMBER, CODE, FOREIGN, NAME, BACKOFF = range(len(CLASSES))
SENTENCE_ENDS = frozenset(".!?…\n")
PAUSES = frozenset(",;:")
ALPHABET = "^abcdefghijklmnopqrstuvwxyz"
UNSEEN_SHARE = 0.2  # of the tokens in a class, those that the corpus never showed
RARE_SYLLABLE = 2e-6
MARKED_LETTER, FINAL_DIGIT = 3e-3, 0.05


def model_key(word: str) -> str:
    """One spelling for all that the language model takes to be the same word."""
    syllable = Syllable.parse(word)
    return syllable.ending_in("i").spell() if syllable.is_valid else word.lower()


class WordIds:
    """Numbers the tokens of a text for the language model."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.ids = {word: index for index, word in enumerate(words)}

    def id_of(self, token: str) -> int:
        if not is_word(token):
            return BOUNDARY if token in SENTENCE_ENDS else PAUSE if token in PAUSES else SYMBOL
        if not token.isalpha():
            return NUMBER if token[0].isdigit() else CODE
        return self.ids.get(model_key(token), NAME if token[0].isupper() else FOREIGN)


class Lexicon(WordIds):
    """The contents of a spelling model's `lexicon.json`."""

    def __init__(self, content: dict[str, Any]) -> None:
        super().__init__(content["words"])
        self.spellings: dict[str, float] = content["spellings"]  # syllable: its share among its i/y variants
        self.capitals: list[float] = content["capitals"]  # for each word, how often it is capitalised mid-sentence
        self.foreign: dict[str, float] = content["foreign"]  # token outside `words`: its share of its class
        self.english = {word: rank for rank, word in enumerate(content["english"])}
        self.places = frozenset(content["places"])  # these two are unaccented and in lower case
        self.given_names = frozenset(content["given_names"])
        self._letter_costs: list[float] = content["letter_costs"]

    @cached_property
    def bare_syllables(self) -> frozenset[str]:
        return frozenset(unaccent(" ".join(self.spellings)).split())

    def is_foreign(self, word: str) -> bool:
        """Whether a lower-case word is a known one that is no Vietnamese syllable, with or without its marks."""
        return (word in self.ids or word in self.foreign) and word.isascii() and word not in self.bare_syllables

    def share_of_class(self, word: str) -> float:
        """How likely a token outside the word list is to be spelled like this lower-case one."""
        if Syllable.parse(word).is_valid:
            return self.foreign.get(word, 0.0) + RARE_SYLLABLE
        size, cost, history = len(ALPHABET), 0.0, 0
        for letter in f"{word}^":
            index = ALPHABET.find(letter)
            if index < 0:
                cost -= math.log(FINAL_DIGIT if letter.isdigit() and word[-1] == letter else MARKED_LETTER)
                index = 1
            history = history % size**2 * size + index
            cost += self._letter_costs[history]
        return self.foreign.get(word, 0.0) + UNSEEN_SHARE * math.exp(-min(cost, 50.0))

    def english_probability(self, word: str) -> float:
        """Zipf's law over the English word list, with a floor for the words that it lacks."""
        if word in self.english:
            return 0.1 / (self.english[word] + 8)
        return 0.05 * self.share_of_class(word) if word.isascii() else 1e-12

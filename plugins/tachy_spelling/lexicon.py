"""The language model's words, and what is known about every other token."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from tachy_models.words import is_word
from tachy_spelling.syllables import Syllable, bare_letters

# Tokens outside the word list are modelled by class. No token has the last id, so tables use it as a marker.
CLASSES = ("<s>", "<pause>", "<symbol>", "<number>", "<code>", "<foreign>", "<name>", "<marker>")
BOUNDARY, PAUSE, SYMBOL, NUMBER, CODE, FOREIGN, NAME, MARKER = range(len(CLASSES))
SENTENCE_ENDS = frozenset(".!?…\n")
PAUSES = frozenset(",;:")
ALPHABET = "^abcdefghijklmnopqrstuvwxyz"  # ^ is a word's edge
UNSEEN_SHARE = 0.2  # of the tokens in a class, those that the corpus never showed
RARE_SYLLABLE = 2e-6
# The chances, in a foreign word, of a letter with a mark and of a digit at the end.
MARKED_LETTER = 3e-3
FINAL_DIGIT = 0.05
MOST_LETTER_COST = 50.0  # nats
# Zipf's law for English, and the share of English words that its list lacks.
ZIPF_SCALE = 0.1
ZIPF_OFFSET = 8
UNLISTED_ENGLISH = 0.05
IMPOSSIBLE = 1e-12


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
        if token.isalpha():
            unlisted = NAME if token[0].isupper() else FOREIGN
            return self.ids.get(token) or self.ids.get(model_key(token), unlisted)
        if is_word(token):
            return NUMBER if token[0].isdigit() else CODE
        if token in SENTENCE_ENDS:
            return BOUNDARY
        return PAUSE if token in PAUSES else SYMBOL


class Lexicon(WordIds):
    """The contents of a spelling model's `lexicon.json`."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        super().__init__(content["words"])
        self.phrases: list[str] = content["phrases"]  # those that the context network knows as one unit
        self._phrase_units = {phrase: unit for unit, phrase in enumerate(self.phrases, len(self.words))}
        self.spellings: dict[str, float] = content["spellings"]  # syllable: its share among its i and y variants
        self.capitals: list[float] = content["capitals"]  # for each word, how often it is capitalised mid-sentence
        self.foreign: dict[str, float] = content["foreign"]  # token outside `words`: its share of its class
        self.english = {word: rank for rank, word in enumerate(content["english"])}
        self.brands = frozenset(content["brands"])  # the words of drug and shop names that are no syllables
        # These are in lower case and without diacritics.
        self.places = frozenset(content["places"])
        self.given_names = frozenset(content["given_names"])
        self.odd_names = frozenset(content["odd_names"])  # two words of a name that breaks the spelling rules
        self.odd_spellings = frozenset(content["odd_spellings"])  # the words in those that do, with and without marks
        self._letter_costs: list[float] = content["letter_costs"]

    def unit_of(self, text: str) -> int:
        """The context network's number for a word or phrase. A phrase that it lacks counts as its first word."""
        return self._phrase_units.get(text) or self.id_of(text.partition(" ")[0])

    def knows(self, word: str) -> bool:
        return word in self.ids or word in self.foreign

    def is_foreign(self, word: str) -> bool:
        """Whether a lower-case word is a known one that is no Vietnamese syllable, with or without its marks."""
        return self.knows(word) and word.isascii() and word not in bare_letters()

    def share_of_class(self, word: str) -> float:
        """How likely a token outside the word list is to be spelled like this lower-case one."""
        seen = self.foreign.get(word, 0.0)
        if Syllable.parse(word).is_valid:
            return seen + RARE_SYLLABLE
        return seen + UNSEEN_SHARE * math.exp(-min(self._spelling_cost(word), MOST_LETTER_COST))

    def english_probability(self, word: str) -> float:
        if word in self.english:
            return ZIPF_SCALE / (self.english[word] + ZIPF_OFFSET)
        return UNLISTED_ENGLISH * self.share_of_class(word) if word.isascii() else IMPOSSIBLE

    def _spelling_cost(self, word: str) -> float:
        """In nats, by letter trigrams of foreign words. A letter outside the alphabet pays extra, and counts as a."""
        size = len(ALPHABET)
        cost = 0.0
        trigram = 0
        for letter in f"{word}^":
            if letter not in ALPHABET:
                is_final_digit = letter.isdigit() and letter == word[-1]
                cost -= math.log(FINAL_DIGIT if is_final_digit else MARKED_LETTER)
                letter = "a"
            last_two = trigram % size**2
            trigram = last_two * size + ALPHABET.index(letter)
            cost += self._letter_costs[trigram]
        return cost

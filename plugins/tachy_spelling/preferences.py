"""A language model that leans towards a bot's own words and pairs of words."""

from collections.abc import Mapping

import numpy as np

from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.ngrams import Floats, Ids, LanguageModel, Trigrams

OWN_WORDS = 0.5  # the share of messages' words that are drawn from the bot's own, given many examples
ENOUGH_WORDS = 2000  # examples with this many words earn half of that share
WORD_POWER = 0.7  # context accounts for part of a word's frequency already
OWN_PAIRS = 0.8  # likewise, the share of what follows a word that the bot has often
ENOUGH_USES = 3


class PreferringModel:
    def __init__(self, general: LanguageModel, lexicon: Lexicon, pairs: Mapping[str, int]) -> None:
        self._general = general
        self._size = len(lexicon.words)
        firsts, seconds = np.array([list(map(lexicon.id_of, pair.split())) for pair in pairs], np.int64).T
        keys, pair_numbers = np.unique(firsts * self._size + seconds, return_inverse=True)
        counts = np.bincount(pair_numbers, np.fromiter(pairs.values(), float))
        firsts, seconds = np.divmod(keys, self._size)

        word_counts = (np.bincount(firsts, counts, self._size) + np.bincount(seconds, counts, self._size)) / 2
        total = word_counts.sum()
        share = OWN_WORDS * total / (total + ENOUGH_WORDS)
        self._word_lift = (1 - share + share * word_counts / total / general.unigram) ** WORD_POWER
        self._word_lift[: len(CLASSES)] = 1
        self.unigram: Floats = general.unigram * self._word_lift

        uses = np.bincount(firsts, counts, self._size)
        trust = OWN_PAIRS * uses / (uses + ENOUGH_USES)
        self._general_share = 1 - trust
        # One last key, above all others, keeps every search inside the table.
        self._keys = np.append(keys, self._size**2)
        self._own = np.append(trust[firsts] * counts / uses[firsts], 0)

    def bigram(self, first: Ids, second: Ids) -> Floats:
        return self._mixed(self._general.bigram(first, second), first, second)

    def trigram(self, first: Ids, second: Ids, third: Ids) -> Trigrams:
        general = self._general.trigram(first, second, third)
        probability, bigram = self._mixed(np.array([general.probability, general.bigram]), second, third)
        return Trigrams(probability, general.is_listed, bigram)

    def _mixed(self, general: Floats, before: Ids, word: Ids) -> Floats:
        keys = before * self._size + word
        at = self._keys.searchsorted(keys)
        own = np.where(self._keys.take(at) == keys, self._own.take(at), 0)
        mixed: Floats = general * (self._general_share.take(before) * self._word_lift.take(word)) + own
        return mixed

"""Take the typos out of a corpus, or the models would learn `ảnh hướng` as a rare but real word.

A pair of words earns trust only for the part of its count that slips from commoner pairs cannot explain.
A pair that is a well-known misspelling earns none.
"""

import logging
from collections.abc import Mapping

import numpy as np

from tachy_spelling.lexicon import CLASSES, FOREIGN, NAME, SYMBOL, WordIds
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.training.rivals import find_rivals
from tachy_spelling.training.streams import Stream, Text

log = logging.getLogger(__name__)
RIVALS = 12
SUSPICION = 3  # a pair is explained by up to this many times the slips that the error model expects
TYPO_RATE = 0.15  # in the corpus, relative to the error model
ODDS = 20  # bigrams are overconfident; of the changes made at these odds, about two in three are right
DISCOUNT = 0.75
SEEN = 0.9  # a trusted count from which a pair counts as seen
WELL_SEEN = 2
POSITIONS_AT_ONCE = 1_000_000


class _TrustedPairs:
    """A bigram model in which a word, as typed, is scored without its explained counts and without itself."""

    def __init__(self, stream: Stream, words: WordIds, misspellings: Mapping[str, str]) -> None:
        size = len(words.words)
        pairs = stream[:-1].astype(np.int32) * size + stream[1:]
        counts = np.bincount(pairs, minlength=size**2).astype(np.float32).reshape(size, size)
        self._rivals, self._chances = find_rivals(words, counts.sum(1), RIVALS)
        firsts, seconds = np.nonzero(counts)
        seen = counts[firsts, seconds]

        # The counts that are left when a pair's second word is doubted, and when its first is.
        self._ending = np.zeros_like(counts)
        slipped = (counts[firsts[:, None], self._rivals[seconds]] * self._chances[seconds]).sum(1)
        self._ending[firsts, seconds] = (seen - SUSPICION * slipped).clip(min=0)
        self._opening = np.zeros_like(counts)
        slipped = (counts[self._rivals[firsts], seconds[:, None]] * self._chances[firsts]).sum(1)
        self._opening[firsts, seconds] = (seen - SUSPICION * slipped).clip(min=0)
        for wrong, right in misspellings.items():
            pair = tuple(map(words.id_of, wrong.split()))
            meant = tuple(map(words.id_of, right.split()))
            if min(*pair, *meant) >= len(CLASSES) and counts[pair] < counts[meant]:
                doubted = self._ending if pair[0] == meant[0] else self._opening
                doubted[pair] = 0

        self._after_anything = ((self._ending > SEEN).sum(0) + 0.1) / len(seen)
        self._left_for_unseen = DISCOUNT * (self._opening > SEEN).sum(1) + 1
        self._totals = self._opening.sum(1) + 1

    def typos(self, stream: Stream, positions: Ids) -> tuple[Ids, Ids]:
        """The positions whose word is very likely a slip, and the words that were meant."""
        before, word, after = (stream[positions + step].astype(np.int64) for step in (-1, 0, 1))
        is_weak = (self._ending[before, word] < WELL_SEEN) | (self._opening[word, after] < WELL_SEEN)
        positions, before, word, after = (values[is_weak] for values in (positions, before, word, after))
        as_typed = self._likelihood(before, word, after, own_count=1)
        as_slip = self._likelihood(before[:, None], self._rivals[word], after[:, None], own_count=0)
        as_slip *= TYPO_RATE * self._chances[word]
        is_typo = as_slip.max(1, initial=0) > ODDS * as_typed
        return positions[is_typo], self._rivals[word, as_slip.argmax(1)][is_typo]

    def _likelihood(self, before: Ids, word: Ids, after: Ids, own_count: float) -> Floats:
        into = (self._ending[before, word] - own_count - DISCOUNT).clip(min=0)
        into = into + self._left_for_unseen[before] * self._after_anything[word]
        out = (self._opening[word, after] - own_count - DISCOUNT).clip(min=0)
        out = out + self._left_for_unseen[word] * self._after_anything[after]
        likelihood: Floats = into * out / self._totals[word]
        return likelihood


def proofread(text: Text, syllables: WordIds, misspellings: Mapping[str, str]) -> Text:
    """`misspellings` maps wrong pairs of words to right ones. Capitalised words may be names, and are left alone."""
    stream = text.map(syllables.id_of, np.int16)
    is_open = (stream >= len(CLASSES)) & text.map(str.islower, np.bool_)
    # Beside a foreign word, a name or a hyphen, a rare syllable is probably part of it.
    is_odd = np.isin(stream, [FOREIGN, NAME, SYMBOL])
    is_open[1:-1] &= ~is_odd[:-2] & ~is_odd[2:]
    is_open[0] = False
    positions = np.flatnonzero(is_open)

    pairs = _TrustedPairs(stream, syllables, misspellings)
    tokens = list(dict.fromkeys([*text.tokens, *syllables.words]))
    number_of = {token: number for number, token in enumerate(tokens)}
    syllable_numbers = np.array([number_of[word] for word in syllables.words], np.int32)
    numbers = text.numbers.copy()
    for start in range(0, len(positions), POSITIONS_AT_ONCE):
        typos, meant = pairs.typos(stream, positions[start : start + POSITIONS_AT_ONCE])
        numbers[typos] = syllable_numbers[meant]
    log.info("proofreading changed %d of %d tokens", (numbers != text.numbers).sum(), len(numbers))
    return Text(tokens, numbers)

"""Candidates that take more than a list of syllables to find: clipped compounds, and English mangled by Telex."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tachy_models.memo import TokenMemo
from tachy_models.words import unaccent
from tachy_spelling.candidates import LONGEST_WORD, Candidate, CandidateFinder
from tachy_spelling.keystrokes import before_telex
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Ids, Ngrams
from tachy_spelling.slips import KEYS
from tachy_spelling.styles import ALSO_STRIPPED, Cause
from tachy_spelling.syllables import ONSETS, Syllable

FIRST_SYLLABLES = 2500  # only the commonest words open a compound that people clip
# What makes two syllables a compound: their share of all text, and how much likelier they are than by chance.
LEAST_FREQUENCY = 3e-6
LEAST_ATTRACTION = 8
MOST_SECOND_SYLLABLES = 6
MANGLING = 50  # Telex mangles English for anyone who uses it, and not only for those who leave its keys in
SHORTEST_MANGLED = 3  # letters
_BARE_ONSETS = frozenset(map(unaccent, ONSETS))


class OddWordFinder:
    def __init__(self, lexicon: Lexicon, ngrams: Ngrams, finder: CandidateFinder) -> None:
        self._lexicon = lexicon
        self._ngrams = ngrams
        self._finder = finder
        self._by_onset = TokenMemo(self._beginning_with)

    def find(self, word: str) -> list[Candidate]:
        """For a lower-case word. A known one is never odd."""
        typed = Syllable.parse(word)
        is_known = self._lexicon.knows(word) or word in self._finder.short_forms
        if is_known or typed.is_valid or not word.isalpha() or len(word) > LONGEST_WORD:
            return []
        return [*self._clipped(word), *self._mangled(word, typed)]

    def _clipped(self, word: str) -> Iterator[Candidate]:
        """`sviên` for `sinh viên`."""
        for at in (1, 2):
            onset = unaccent(word[:at])
            rest = word[at:]
            if onset not in _BARE_ONSETS or len(rest) < 2:
                continue
            if rest.isascii():
                seconds = [text for text, _ in self._finder.same_letters(rest)[:MOST_SECOND_SYLLABLES]]
            else:
                seconds = [rest] if rest in self._lexicon.spellings else []
            for second in seconds:
                cause = Cause.TEENCODE if second == rest else Cause.TEENCODE + ALSO_STRIPPED
                for first in self._openers(self._by_onset[onset], self._lexicon.id_of(second)):
                    yield Candidate(f"{first} {second}", KEYS["clipped"], cause)

    def _openers(self, firsts: Ids, second: int) -> list[str]:
        """Those of `firsts` that form a compound with the second word."""
        following = self._ngrams.bigram(firsts, np.full_like(firsts, second))
        is_frequent = following * self._ngrams.unigram.take(firsts) > LEAST_FREQUENCY
        is_attracted = following > LEAST_ATTRACTION * self._ngrams.unigram[second]
        return [self._lexicon.words[first] for first in firsts[is_frequent & is_attracted].tolist()]

    def _mangled(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        """`ưindows` and `gôgle`. With only a tone, a foreign word such as `café` is taken to be spelled so."""
        lexicon = self._lexicon
        has_only_tone = typed.letters.isascii()
        if word.isascii() or len(word) < SHORTEST_MANGLED or (has_only_tone and lexicon.is_foreign(typed.letters)):
            return
        for english in dict.fromkeys(before_telex(typed)):
            if lexicon.is_foreign(english):
                share = 1.0 if english in lexicon.ids else lexicon.share_of_class(english)
                yield Candidate(english, MANGLING * share, Cause.TELEX)

    def _beginning_with(self, onset: str) -> Ids:
        """The common syllables that begin with this onset, without diacritics."""
        return np.array([number for number, letters in self._common if letters.startswith(onset)], np.int64)

    @cached_property
    def _common(self) -> list[tuple[int, str]]:
        words = [word for word in self._lexicon.words[:FIRST_SYLLABLES] if word in self._lexicon.spellings]
        return list(zip(map(self._lexicon.ids.__getitem__, words), unaccent(" ".join(words)).split(), strict=True))

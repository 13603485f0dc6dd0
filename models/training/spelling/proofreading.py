"""Take the typos out of the corpus, or the models would learn `ảnh hướng` as a rare but real word.

A pair of words earns trust only for the part of its count that slips from commoner pairs cannot explain.
A pair that is a well-known misspelling earns none.
"""

import logging
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tachy_models.words import TOKEN
from tachy_spelling.candidates import CandidateFinder
from tachy_spelling.lexicon import CLASSES, FOREIGN, NAME, SYMBOL, WordIds
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.styles import Source
from training import sources

log = logging.getLogger(__name__)
RIVALS = 12
SUSPICION = 3  # a pair is explained by up to this many times the slips that the error model expects
TYPO_RATE = 0.15  # in the corpus, relative to the error model
ODDS = 20  # bigrams are overconfident; of the changes made at these odds, about two in three are right
DISCOUNT = 0.75
CAPITAL, NEWLINE = 1 << 13, 1 << 14  # flags beside a word's id
_ODD = [FOREIGN, NAME, SYMBOL]
_SLIPS = (Source.MARKS, Source.KEYBOARD, Source.SPELLING)


def _flagged_ids(lines: list[str], words: WordIds) -> NDArray[np.int16]:
    @cache
    def flagged(token: str) -> int:
        return words.id_of(token) + CAPITAL * token[0].isupper() + NEWLINE * (token == "\n")

    chunks = ("\n".join(lines[at : at + 10_000]) + "\n" for at in range(0, len(lines), 10_000))
    return np.concatenate([np.fromiter(map(flagged, TOKEN.findall(chunk)), np.int16) for chunk in chunks])


def _rivals(words: WordIds, counts: Floats) -> tuple[Ids, Floats]:
    """For each word, those that it most often stands for, and the chance of each slip."""
    finder = CandidateFinder(dict.fromkeys(words.words[len(CLASSES) :], 1.0))
    ids, chances = np.zeros((len(counts), RIVALS), np.int64), np.zeros((len(counts), RIVALS))
    for own, word in enumerate(words.words[len(CLASSES) :], len(CLASSES)):
        slips = [found for found in finder.find(word) if found.source in _SLIPS and found.text in words.ids]
        chance_of = {words.ids[found.text]: found.chance for found in sorted(slips, key=lambda found: found.chance)}
        likeliest = sorted(chance_of, key=lambda other: -chance_of[other] * counts[other] ** 0.5)[:RIVALS]
        ids[own, : len(likeliest)], chances[own, : len(likeliest)] = likeliest, [chance_of[r] for r in likeliest]
    return ids, chances


class _Pairs:
    """A bigram model in which a word, as typed, is scored without its explained counts and without itself."""

    def __init__(self, stream: NDArray[np.int16], words: WordIds) -> None:
        size = len(words.words)
        pairs = stream[:-1].astype(np.int32) * size + stream[1:]
        self.counts = np.bincount(pairs, minlength=size**2).astype(np.float32).reshape(size, size)
        self.rivals, self.chances = _rivals(words, self.counts.sum(1))
        firsts, seconds = np.nonzero(self.counts)
        seen = self.counts[firsts, seconds]
        # `ending` doubts a pair's second word, and `opening` its first.
        self.ending, self.opening = np.zeros_like(self.counts), np.zeros_like(self.counts)
        slipped = (self.counts[firsts[:, None], self.rivals[seconds]] * self.chances[seconds]).sum(1)
        self.ending[firsts, seconds] = (seen - SUSPICION * slipped).clip(min=0)
        slipped = (self.counts[self.rivals[firsts], seconds[:, None]] * self.chances[firsts]).sum(1)
        self.opening[firsts, seconds] = (seen - SUSPICION * slipped).clip(min=0)
        for wrong, right in (line.split("\t") for line in sources.own_lines("misspelt_pairs.tsv")):
            pair, meant = (tuple(map(words.id_of, phrase.split())) for phrase in (wrong, right))
            if min(*pair, *meant) >= len(CLASSES) and self.counts[pair] < self.counts[meant]:
                (self.ending if pair[0] == meant[0] else self.opening)[pair] = 0
        self.lower = ((self.ending > 0.9).sum(0) + 0.1) / len(seen)
        self.spare = DISCOUNT * (self.opening > 0.9).sum(1) + 1
        self.totals = self.opening.sum(1) + 1

    def likelihood(self, before: Ids, word: Ids, after: Ids, own: float) -> Floats:
        into = (self.ending[before, word] - own - DISCOUNT).clip(min=0) + self.spare[before] * self.lower[word]
        out = (self.opening[word, after] - own - DISCOUNT).clip(min=0) + self.spare[word] * self.lower[after]
        likelihood: Floats = into * out / self.totals[word]
        return likelihood

    def typos(self, stream: NDArray[np.int16], positions: Ids) -> Iterator[tuple[int, int]]:
        """Positions whose word is very likely a slip, each with the word that was meant."""
        for chunk in np.array_split(positions, len(positions) // 1_000_000 + 1):
            before, word, after = (stream[chunk + step].astype(np.int64) for step in (-1, 0, 1))
            weak = (self.ending[before, word] < 2) | (self.opening[word, after] < 2)
            chunk, before, word, after = chunk[weak], before[weak], word[weak], after[weak]
            scores = self.chances[word] * self.likelihood(before[:, None], self.rivals[word], after[:, None], 0)
            wrong = TYPO_RATE * scores.max(1, initial=0) > ODDS * self.likelihood(before, word, after, 1)
            yield from zip(chunk[wrong].tolist(), self.rivals[word, scores.argmax(1)][wrong].tolist(), strict=True)


def proofread(lines: list[str], words: WordIds) -> list[str]:
    """`words` lists syllables only. Capitalised words may be names, and are left alone."""
    flagged = _flagged_ids(lines, words)
    stream, line_ends = flagged % CAPITAL, np.flatnonzero(flagged >= NEWLINE)
    is_open = (flagged >= len(CLASSES)) & (flagged < CAPITAL)
    # Beside a foreign word, a name or a hyphen, a rare syllable is probably part of it.
    is_open[1:-1] &= ~np.isin(stream[:-2], _ODD) & ~np.isin(stream[2:], _ODD)
    is_open[0] = False
    fixed, typos = list(lines), list(_Pairs(stream, words).typos(stream, np.flatnonzero(is_open)))
    for position, meant in typos:
        number = int(line_ends.searchsorted(position))
        line, index = fixed[number], position - (line_ends[number - 1] + 1 if number else 0)
        token = next(islice(TOKEN.finditer(line), index, None))
        fixed[number] = line[: token.start()] + words.words[meant] + line[token.end() :]
    log.info("proofreading changed %d of %d tokens", len(typos), len(stream))
    return fixed

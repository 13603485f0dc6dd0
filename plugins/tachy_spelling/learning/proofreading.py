"""Tell the typos in a bot's examples from its own words, which the general model also takes for typos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tachy import AlignedText, Edit
from tachy_models.words import TOKEN, fold
from tachy_spelling.corrector import Corrector
from tachy_spelling.syllables import Syllable, is_syllable
from tachy_spelling.vocabulary import EDGE

OFTEN = 3  # times; what a file repeats so often it means, unless it has the correction more often still
SURE = 0.9
CONTEXT = 40  # characters, enough to hold a word's neighbour


class Proofread(NamedTuple):
    typed: AlignedText  # with only its encoding repaired
    edits: list[Edit]  # those that mend the file's own typos and write out its short forms
    doubts: list[Edit]  # words without marks whose reading is unsure

    def mended(self) -> AlignedText:
        return self.typed.apply(self.edits)


def proofread(texts: Sequence[str], corrector: Corrector) -> list[Proofread]:
    typed = list(map(corrector.prepare, texts))
    usage = _Usage([text.text for text in typed])
    lines = []
    for text, edits in zip(typed, corrector.correct(typed), strict=True):
        line = Proofread(text, [], [])
        for edit in edits:
            if edit.kind == "teencode" or usage.is_typo(text.text, edit):
                is_unsure = edit.confidence < SURE and not usage.support(text.text, edit, edit.replacement)
                (line.doubts if is_unsure else line.edits).append(edit)
        lines.append(line)
    return lines


def folded_words(text: str) -> list[str]:
    return list(map(fold, TOKEN.findall(text)))


class _Usage:
    """How often a file has each word, and each pair of words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._words = Counter[str]()
        self._pairs = Counter[tuple[str, str]]()
        for text in set(texts):
            words = folded_words(text)
            self._words.update(words)
            self._pairs.update(pairwise(words))

    def is_typo(self, text: str, edit: Edit) -> bool:
        typed = text[edit.start : edit.end]
        is_bare_line = text.isascii() and edit.kind == "diacritics"
        if is_bare_line or " " in typed:
            return True
        as_typed = self.support(text, edit, typed)
        as_corrected = self.support(text, edit, edit.replacement)
        if as_corrected >= max(as_typed, 1):
            return True
        if Syllable.parse(typed).is_valid:
            return as_typed < OFTEN and edit.confidence >= SURE
        # A word with marks that is no syllable is hardly ever a term. One without may be a brand.
        if not typed.isascii() or is_syllable(typed):
            return self._words[fold(typed)] < OFTEN or edit.confidence >= SURE
        corrected = min(self._words[word] for word in folded_words(edit.replacement))
        return self._words[fold(typed)] <= max(corrected, 1)

    def support(self, text: str, edit: Edit, filling: str) -> int:
        """How often the file has this filling beside one of the edit's neighbours."""
        return max(self._pairs[pair] for pair in _pairs_around(text, edit, filling))


def _pairs_around(text: str, edit: Edit, filling: str) -> Iterator[tuple[str, str]]:
    words = folded_words(filling)
    before = folded_words(text[max(edit.start - CONTEXT, 0) : edit.start]) or [EDGE]
    after = folded_words(text[edit.end : edit.end + CONTEXT]) or [EDGE]
    yield before[-1], words[0]
    yield words[-1], after[0]

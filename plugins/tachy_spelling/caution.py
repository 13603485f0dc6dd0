"""Decide which of the likeliest readings are sure enough to be written, given the harm of being wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tachy_models.language import NEGATIONS
from tachy_spelling.candidates import SWEAR_WORDS
from tachy_spelling.language import table, word_set
from tachy_spelling.lattice import Lattice
from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.names import COMMON_ENGLISH, COMMON_NAMES, SHORT_MESSAGE
from tachy_spelling.ngrams import Floats, Ids
from tachy_spelling.scanning import Passage
from tachy_spelling.settings import SpellingSettings
from tachy_spelling.styles import KINDS, Cause

STRONG_EVIDENCE = 0.95
NEVER = 1e9  # a harm that no confidence outweighs
OVERRULING = 4  # replacing a real word that has its marks does this much more harm than filling some in
# A wrong meaning for a short form is this much worse than none. On social media, people expect them expanded.
SHORT_FORM_WEIGHT = {"customer": 3.0, "social": 1.0}
LOAN_WORDS = word_set("words", "loan_words")
DIALECT_SIGNS = word_set("words", "dialect_signs")
_IS_SHORT_FORM = np.array([kind == "teencode" for kind in KINDS])


class Change(NamedTuple):
    passage: int
    unit: int
    text: str
    kind: str
    confidence: float


class Caution:
    def __init__(self, lexicon: Lexicon, settings: SpellingSettings) -> None:
        self._lexicon = lexicon
        self._min_confidence = settings.min_confidence
        self._short_form_weight = SHORT_FORM_WEIGHT[settings.register]
        harms = table("harms")
        offences = harms["offences"]
        # For each word, the harm of wrongly removing it and of wrongly adding it. A harmless word has 0.
        self._removing = np.zeros(len(lexicon.words))
        self._removing[self._ids(NEGATIONS)] = harms["negations"]["weight"]
        for group in ("prohibitions", "cancellations", "amounts"):
            self._removing[self._ids(harms[group]["words"].split())] = harms[group]["weight"]
        self._adding = self._removing.copy()
        self._adding[self._ids([*offences["words"].split(), *SWEAR_WORDS])] = offences["weight"]
        if settings.register == "customer":
            self._adding[self._ids(harms["never_guessed"]["pronouns"].split())] = NEVER
        self._pair_harms = self._by_ids(offences["pairs"], offences["weight"])
        self._pair_harms |= self._by_ids(harms["never_guessed"]["pairs"], NEVER)
        self._opens_offence = np.zeros(len(lexicon.words), bool)
        self._opens_offence[[first for first, _ in self._pair_harms]] = True

    def changes(self, lattice: Lattice, best: Ids, passages: Sequence[Passage]) -> Iterator[Change]:
        """`best` has each position's likeliest reading."""
        typed = lattice.starts[:-1]
        (positions,) = (best != typed).nonzero()
        if not len(positions):
            return
        chosen = best.take(positions)
        confidence = lattice.probability.take(chosen)
        causes = lattice.rows["cause"].take(chosen)
        harm = self._expected_harm(lattice, best).take(positions)

        # Its likeliest marks serve a bot better than none, so a bare word need only beat the word as typed.
        is_bare = lattice.rows["cause"].take(typed.take(positions)) == Cause.PLAIN
        gains_marks = is_bare & ((causes == Cause.STRIPPED) | (causes == Cause.MARKS))
        is_harmless = self._adding.take(lattice.rows["head"].take(chosen)) == 0
        rivals = np.where(gains_marks & is_harmless, lattice.probability.take(typed.take(positions)), 1 - confidence)
        is_likely = confidence >= self._min_confidence * (confidence + rivals)
        harm = np.maximum(harm, np.where(_IS_SHORT_FORM.take(causes), self._short_form_weight * rivals, 0))
        (sure,) = (is_likely & (confidence >= harm)).nonzero()

        numbers, units = lattice.locate(positions.take(sure))
        texts = lattice.rows["text"].take(chosen)
        columns = [numbers, units, *(column.take(sure) for column in (texts, causes, gains_marks, confidence.round(3)))]
        for number, unit, text, cause, has_gained, chance in zip(*map(np.ndarray.tolist, columns), strict=True):
            passage = passages[number]
            kind = "diacritics" if has_gained else KINDS[cause]
            if chance >= STRONG_EVIDENCE or not self._needs_strong_evidence(passage, unit, kind):
                yield Change(number, unit, passage.readings[unit].texts[text], kind, chance)

    def _expected_harm(self, lattice: Lattice, best: Ids) -> Floats:
        """For each position, the harm that its best reading does if another is right, times the chance of that."""
        rows = lattice.rows
        # A phrase is judged by the graver of its first and last words: `không biết`, `đúng không`.
        is_tail_graver = self._adding.take(rows["tail"]) > self._adding.take(rows["head"])
        words = np.where(is_tail_graver, rows["tail"], rows["head"])
        best_words = words.take(best)
        adding = self._adding.take(best_words)
        for at, pair_harm in self._in_offensive_pairs(lattice, best):
            adding[at : at + 2] = pair_harm
        harm = np.maximum(adding.take(lattice.position), self._removing.take(words))
        harm[words == best_words.take(lattice.position)] = 0
        harm[(rows["cause"] == Cause.KEPT) & (words >= len(CLASSES))] *= OVERRULING
        expected: Floats = np.add.reduceat(harm * lattice.probability, lattice.starts[:-1])
        expected[adding == NEVER] = NEVER
        return expected

    def _in_offensive_pairs(self, lattice: Lattice, best: Ids) -> Iterator[tuple[int, float]]:
        """The first position of each, and its harm."""
        words = lattice.rows["head"].take(best)
        for at in self._opens_offence.take(words).nonzero()[0].tolist():
            harm = self._pair_harms.get((words.item(at), words.item(at + 1)))
            if harm:
                yield at, harm

    def _needs_strong_evidence(self, passage: Passage, unit: int, kind: str) -> bool:
        """Whether the word may well be meant as typed, for a reason that the model knows little about."""
        tokens = passage.tokens
        word = tokens[unit].lower()
        if word in LOAN_WORDS:
            return True
        if word not in self._lexicon.spellings:
            before = tokens[unit - 1].lower() if unit else ""
            return (
                self._is_common_english(word) and self._is_common_english(before) and self._lexicon.is_foreign(before)
            )
        words = sum(map(str.isalpha, tokens)) if len(tokens) <= 2 * SHORT_MESSAGE else len(tokens)
        if kind == "diacritics":
            return words == 1 or (words <= SHORT_MESSAGE and word in COMMON_NAMES)
        return kind != "teencode" and (words <= SHORT_MESSAGE or not DIALECT_SIGNS.isdisjoint(tokens))

    def _is_common_english(self, word: str) -> bool:
        return len(word) > 2 and self._lexicon.english.get(word, COMMON_ENGLISH) < COMMON_ENGLISH

    def _ids(self, words: Sequence[str] | frozenset[str]) -> list[int]:
        """Those of the words that the model knows."""
        return [number for number in map(self._lexicon.id_of, words) if number >= len(CLASSES)]

    def _by_ids(self, pairs: Sequence[str], harm: float) -> dict[tuple[int, ...], float]:
        """Those of the pairs whose words the model knows."""
        known = [self._ids(pair.split()) for pair in pairs]
        return {tuple(ids): harm for ids in known if len(ids) == 2}

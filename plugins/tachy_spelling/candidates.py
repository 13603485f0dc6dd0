"""Every syllable or phrase that a typed word could have been meant as, with the chance of each slip."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from tachy_models.words import unaccent
from tachy_spelling.keystrokes import METHODS, decode
from tachy_spelling.language import read_data, word_set
from tachy_spelling.slips import KEYS, diacritics_chance, key_slip, tone_chance, unconfuse
from tachy_spelling.styles import ALSO_STRIPPED, Source
from tachy_spelling.syllables import Syllable

if TYPE_CHECKING:
    from symspellpy import SymSpell

LONGEST_WORD = 16  # letters; longer words are no syllable gone wrong
NEGATIONS, DOUBTFUL_NEGATIONS = word_set("words", "negations"), word_set("words", "doubtful_negations")
REGIONAL = word_set("words", "regional")
RELUCTANCE = 0.05
STRANGER = 1e-3  # a name's share of its class, roughly
_REPEATS = re.compile(r"(.)\1+")
_SOURCE_OF_METHOD = {"telex": Source.TELEX, "vni": Source.VNI}


class Candidate(NamedTuple):
    text: str
    chance: float
    source: int  # a class of reading


def edit_index(words: Iterable[str], distance: int, prefix: int = LONGEST_WORD) -> "SymSpell":
    from symspellpy import SymSpell

    index = SymSpell(max_dictionary_edit_distance=distance, prefix_length=prefix)
    for word in words:
        index.create_dictionary_entry(word, 1)
    return index


def near_words(index: "SymSpell", word: str, distance: int) -> list[tuple[str, int]]:
    from symspellpy import Verbosity

    found = sorted((near.distance, near.term) for near in index.lookup(word, Verbosity.ALL, distance))
    return [(term, apart) for apart, term in found]


def _is_negative(text: str) -> bool:
    return not NEGATIONS.isdisjoint(text.split())


class CandidateFinder:
    def __init__(self, spellings: dict[str, float]) -> None:
        self._spellings = spellings
        self.short_forms: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for line in read_data("teencode.tsv").splitlines():
            if not line.startswith("#"):
                short, meaning, chance = line.split("\t")
                self.short_forms[short].append((meaning, float(chance)))

    def find(self, word: str, *, slips: bool = True) -> list[Candidate]:
        """Candidates for a lower-case word, each with its likeliest explanation in every class.

        Without `slips`, wrong letters and missing spaces are not looked for, which saves most of the time.
        """
        if not unaccent(word).isascii():
            return []  # another script
        typed = Syllable.parse(word)
        found = list(self._meanings(word))
        if len(word) <= LONGEST_WORD:
            is_letter = len(word) == 1 and word.isascii()
            found += self._with_marks(typed) if is_letter else self._respellings(word, typed)
            if slips and word.isalpha() and not is_letter:
                found += chain(self._confused(typed), self._mistyped(typed), self._mistyped_telex(word, typed))
                found += self._halves(word, typed)
        found += self._unstretched(word, typed)
        best: dict[tuple[str, int], Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.chance):
            if self._is_change(word, typed, candidate):
                risky = word in DOUBTFUL_NEGATIONS or (candidate.text in DOUBTFUL_NEGATIONS and not word.isascii())
                text, chance, source = candidate
                best[text, source] = Candidate(text, chance * RELUCTANCE, source) if risky else candidate
        return list(best.values())

    def find_in_mixed_case(self, token: str) -> Iterator[Candidate]:
        """`vàHà` lacks a space and `vVề` has a key twice. Brands are unaccented, or begin with a capital."""
        at = next((at for at, letter in enumerate(token) if letter.isupper()), 0)
        left, right = token[:at], token[at:]
        if at and right.istitle() and token.isalpha():
            if left == right[0].lower() and not right.isascii() and right.lower() in self._spellings:
                yield Candidate(right, KEYS["doubled"], Source.KEYBOARD)
            elif len(left) > 1 and not left.isascii() and left in self._spellings:
                share = 1 if right.lower() in self._spellings else STRANGER
                yield Candidate(f"{left} {right}", KEYS["space_dropped"] * share, Source.SPACING)

    def _is_change(self, word: str, typed: Syllable, candidate: Candidate) -> bool:
        """Leave out other right spellings, standard words for regional ones, and what would lose or add a negation."""
        if word in NEGATIONS or (word in REGIONAL and not (word.isascii() and unaccent(candidate.text) == word)):
            return False
        if not typed.is_valid or candidate.source == Source.MISPLACED:
            return True
        if Syllable.parse(candidate.text).ending_in("i") == typed.ending_in("i"):
            return False
        listed = word in self.short_forms and candidate.source == Source.TEENCODE
        if listed or not _is_negative(candidate.text):
            return True
        return unaccent(candidate.text) == unaccent(word) and (word.isascii() or word not in self._spellings)

    def _meanings(self, word: str) -> Iterator[Candidate]:
        for meaning, chance in self.short_forms.get(word, ()):
            yield Candidate(meaning, chance, Source.TEENCODE)

    def _respellings(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        if typed.is_valid and word not in (typed.spell(), typed.spell(late_tone=True)):
            yield Candidate(typed.spell(), 1.0, Source.MISPLACED)
        yield from self._with_marks(typed)
        for method in METHODS:
            if (decoded := decode(typed, method)) != typed:
                for text, syllable in self._same_letters(decoded.letters):
                    # Someone whose keys are left in often skips a mark.
                    chance = min(diacritics_chance(syllable, decoded) * 10, 1.0)
                    yield Candidate(text, chance, _SOURCE_OF_METHOD[method])

    def _with_marks(self, typed: Syllable) -> Iterator[Candidate]:
        for text, syllable in self._same_letters(typed.letters):
            if syllable != typed:
                yield Candidate(text, diacritics_chance(syllable, typed), Source.MARKS)
                if _is_bare(typed):
                    yield Candidate(text, self._spellings[text] ** 0.5, Source.STRIPPED)

    def _confused(self, typed: Syllable) -> Iterator[Candidate]:
        for group, source in (("spelling", Source.SPELLING), ("teencode", Source.TEENCODE)):
            for letters, chance in unconfuse(typed.letters, group):
                for text, syllable in self._same_letters(letters):
                    marks = diacritics_chance(syllable, Syllable(letters, typed.tone))
                    yield _slipped(text, typed, chance, marks, source)

    def _mistyped(self, typed: Syllable) -> Iterator[Candidate]:
        for base, distance in near_words(self._index, unaccent(typed.letters), 1):
            for text, syllable in self._bases[base] if distance else ():
                chance, marks = key_slip(syllable.letters, typed.letters)
                chance *= self._spellings[text] if syllable.has_i_or_y else 1
                yield _slipped(text, typed, chance, marks * tone_chance(syllable.tone, typed.tone), Source.KEYBOARD)

    def _mistyped_telex(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        """A wrong letter often stops the input method, which leaves the rest of the keys in."""
        decoded = decode(typed, "telex")
        if decoded != typed and not typed.is_valid and not decoded.is_valid and word.isascii() and len(word) > 4:
            for text, chance, source in self._mistyped(decoded):
                if source == Source.KEYBOARD:
                    yield Candidate(text, chance * 5, Source.TELEX)

    def _halves(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        """Two syllables with the space between them left out."""
        for at in range(1, len(word)) if not typed.is_valid else ():
            for left in self._as_syllable(word[:at], word.isascii()):
                for right in self._as_syllable(word[at:], word.isascii()):
                    text = f"{left} {right}"
                    stripped = ALSO_STRIPPED if word.isascii() and not text.isascii() else 0
                    yield Candidate(text, KEYS["space_dropped"], Source.SPACING + stripped)

    def _as_syllable(self, word: str, bare: bool) -> list[str]:
        if bare:
            return [text for text, _ in self._same_letters(word)[:5]]
        return [word] if Syllable.parse(word).spell() in self._spellings else []

    def _unstretched(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        """`quáaaa` and `đẹppp`. One doubled letter may just as well be a slip or Telex."""
        short = Syllable(_REPEATS.sub(r"\1", typed.letters), typed.tone[:1])
        if len(short.letters) > 1 and short.letters[-1] == unaccent(short.letters[-2]):
            short = Syllable(short.letters[:-1], short.tone)  # `thếee`
        extra = len(typed.letters) - len(short.letters)
        if not extra or not word.isalpha() or (len(short.letters) < 2 and word.isascii()):
            return
        chance = KEYS["stretched"] * (1 if extra == 1 else 20)
        for text, syllable in self._same_letters(short.letters):
            yield _slipped(text, typed, chance, diacritics_chance(syllable, short), Source.STRETCHED)
        for meaning in self._meanings(short.spell()):
            yield Candidate(meaning.text, meaning.chance * chance, Source.STRETCHED)

    def _same_letters(self, letters: str) -> list[tuple[str, Syllable]]:
        """The syllables with these letters but for diacritics, commonest first."""
        base = unaccent(letters)
        return self._bases.get(base, []) if len(base) == len(letters) else []

    @cached_property
    def _bases(self) -> dict[str, list[tuple[str, Syllable]]]:
        bases: dict[str, list[tuple[str, Syllable]]] = {}
        for text in self._spellings:
            bases.setdefault(unaccent(text), []).append((text, Syllable.parse(text)))
        return bases

    @cached_property
    def _index(self) -> "SymSpell":
        return edit_index(self._bases, 1)


def _is_bare(typed: Syllable) -> bool:
    return not typed.tone and typed.letters.isascii()


def _slipped(text: str, typed: Syllable, chance: float, marks: float, source: Source) -> Candidate:
    """A slip of letters. In a bare word, the marks are explained by the style instead."""
    if _is_bare(typed) and marks < 1:
        return Candidate(text, chance, source + ALSO_STRIPPED)
    return Candidate(text, chance * marks, source)

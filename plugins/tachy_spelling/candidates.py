"""Every syllable or phrase that a typed word could have been meant as, with the chance of each slip."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tachy_models.language import NEGATIONS
from tachy_models.memo import TokenMemo
from tachy_models.words import unaccent
from tachy_spelling.keystrokes import METHODS, decode
from tachy_spelling.language import word_set
from tachy_spelling.near_words import NearWords
from tachy_spelling.short_forms import Meaning
from tachy_spelling.slips import KEYS, diacritics_chance, key_slip, tone_chance, toneless_chance, unconfuse
from tachy_spelling.styles import ALSO_STRIPPED, Cause
from tachy_spelling.syllables import Syllable

LONGEST_WORD = 16  # letters; longer words are no syllable gone wrong
SWEAR_WORDS = word_set("words", "swear_words")
NEVER_CHANGED = NEGATIONS | SWEAR_WORDS | word_set("words", "acronyms")
REGIONAL = word_set("words", "regional")
UNKNOWN_NAME = 1e-3  # one name's share of all names, roughly
SKIPPED_MARK = 10  # someone whose keys are left in skips a mark this much more often
WRONG_TONE_KEY = 0.1  # but seldom picks the wrong tone, since that key stays in sight
STOPPED_TELEX = 5  # a wrong key is this much likelier in a word whose keys are left in
EXACT_KEYS = 0.01  # keys that spell a word or a short form exactly make any other slip this much less likely
SECOND_RULE = 20  # someone who bends one letter bends another this much more readily
LONG_STRETCH = 20  # unlike one doubled letter, several are hardly a slip or Telex
HOPELESS_SLIP = 2e-7  # as a wrong key and a wrong mark together mostly are
MOST_HALVES = 5  # readings of each half of a run-together word without marks
SHORTEST_STOPPED_TELEX = 5  # letters
_REPEATS = re.compile(r"(.)\1+")
_CAUSE_OF_METHOD = {"telex": Cause.TELEX, "vni": Cause.VNI}


class Candidate(NamedTuple):
    text: str
    chance: float  # of typing it so
    cause: int


class CandidateFinder:
    def __init__(self, spellings: Mapping[str, float], short_forms: Mapping[str, Sequence[Meaning]]) -> None:
        """`spellings` has the syllables, commonest first, each with its share among its i and y variants."""
        self._spellings = spellings
        self.short_forms = short_forms
        self._syllables = TokenMemo(self._parse_syllables)

    def find(self, word: str, *, slips: bool = True) -> list[Candidate]:
        """Candidates for a lower-case word, each with its likeliest explanation for every cause.

        Without `slips`, wrong letters and missing spaces are not looked for, which saves most of the time.
        """
        typed = Syllable.parse(word)
        is_other_script = not unaccent(word).isascii()
        if is_other_script or (word in NEVER_CHANGED and word not in self._by_bare_letters):
            return []
        found = [*self._meanings(word), *self._unstretched(word, typed)]
        if len(word) == 1 and (word.isascii() or not typed.is_valid):  # a letter
            found += self._with_marks(typed)
        elif len(word) <= LONGEST_WORD:
            found += self._respellings(word, typed)
            if slips and word.isalpha():
                found += self._slips(word, typed)
        likeliest: dict[tuple[str, int], Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.chance):
            likeliest[candidate.text, candidate.cause] = candidate
        return self._allowed(word, typed, list(likeliest.values()))

    def find_in_mixed_case(self, token: str) -> Iterator[Candidate]:
        """`vàHà` lacks a space and `vVề` has a key twice. Brands are unaccented, or begin with a capital."""
        first_capital = next((at for at, letter in enumerate(token) if letter.isupper()), 0)
        left = token[:first_capital]
        right = token[first_capital:]
        if not left or not right.istitle() or not token.isalpha():
            return
        is_syllable = right.lower() in self._spellings
        if left == right[0].lower() and is_syllable and not right.isascii():
            yield Candidate(right, KEYS["doubled"], Cause.KEYBOARD)
        elif len(left) > 1 and not left.isascii() and left in self._spellings:
            share = 1 if is_syllable else UNKNOWN_NAME
            yield Candidate(f"{left} {right}", KEYS["space_dropped"] * share, Cause.SPACING)

    def same_letters(self, letters: str) -> list[tuple[str, Syllable]]:
        """The syllables with these letters but for diacritics, commonest first."""
        return self._syllables[letters] if letters else []

    def _allowed(self, word: str, typed: Syllable, candidates: list[Candidate]) -> list[Candidate]:
        if word in REGIONAL or word in NEVER_CHANGED:
            # One without marks may still be another word that has lost its own.
            return [
                candidate for candidate in candidates if word != candidate.text and unaccent(candidate.text) == word
            ]
        if not typed.is_valid:
            return candidates
        return [candidate for candidate in candidates if self._may_replace_syllable(word, typed, candidate)]

    def _may_replace_syllable(self, word: str, typed: Syllable, candidate: Candidate) -> bool:
        """Not with another right spelling of itself, nor with a negation unless it is known to stand for one."""
        if candidate.cause == Cause.MISPLACED:
            return True
        if typed.has_i_or_y or candidate.text == typed.spell():
            is_same_word = Syllable.parse(candidate.text).ending_in("i") == typed.ending_in("i")
            if is_same_word:
                return False
        if NEGATIONS.isdisjoint(candidate.text.split()):
            return True
        if word in self.short_forms and candidate.cause == Cause.TEENCODE:
            return True
        lacks_only_marks = unaccent(candidate.text) == unaccent(word)
        return lacks_only_marks and (word.isascii() or word not in self._spellings)

    def _meanings(self, word: str) -> Iterator[Candidate]:
        for meaning in self.short_forms.get(word, ()):
            yield Candidate(meaning.text, meaning.chance, Cause.TEENCODE)

    def _respellings(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        if typed.is_misplaced_in(word):
            yield Candidate(typed.spell(), 1.0, Cause.MISPLACED)
        yield from self._with_marks(typed)
        for method in METHODS:
            decoded = decode(typed, method)
            if decoded == typed:
                continue
            for text, syllable in self.same_letters(decoded.letters):
                has_wrong_tone_key = decoded.tone and decoded.tone != syllable.tone
                chance = diacritics_chance(syllable, decoded) * (WRONG_TONE_KEY if has_wrong_tone_key else SKIPPED_MARK)
                yield Candidate(text, min(chance, 1.0), _CAUSE_OF_METHOD[method])

    def _with_marks(self, typed: Syllable) -> Iterator[Candidate]:
        for text, syllable in self.same_letters(typed.letters):
            if syllable == typed:
                continue
            yield Candidate(text, diacritics_chance(syllable, typed), Cause.MARKS)
            if typed.is_bare:
                yield Candidate(text, self._spellings[text] ** 0.5, Cause.STRIPPED)
            elif toneless_chance(syllable, typed):
                yield Candidate(text, toneless_chance(syllable, typed), Cause.TONELESS)

    def _slips(self, word: str, typed: Syllable) -> list[Candidate]:
        found = list(self._mistyped(typed))
        if typed.is_valid:
            return [*self._confused(typed), *found]
        found += [*self._halves(word), *self._repeated(word)]
        decoded = decode(typed, "telex")
        is_exact_telex = decoded != typed and decoded.spell() in self._spellings
        if is_exact_telex or word in self.short_forms:
            found = [candidate._replace(chance=candidate.chance * EXACT_KEYS) for candidate in found]
        elif decoded != typed and not decoded.is_valid and word.isascii() and len(word) >= SHORTEST_STOPPED_TELEX:
            # A wrong letter often stops the input method, which leaves the rest of the keys in.
            slips = [slip for slip in self._mistyped(decoded) if slip.cause == Cause.KEYBOARD]
            found += [Candidate(slip.text, slip.chance * STOPPED_TELEX, Cause.TELEX) for slip in slips]
        return [*self._confused(typed), *found]

    def _confused(self, typed: Syllable) -> Iterator[Candidate]:
        for letters, chance in unconfuse(typed.letters, "spelling"):
            yield from self._by_rule(letters, typed, chance, Cause.SPELLING)
        for letters, chance in unconfuse(typed.letters, "teencode"):
            yield from self._by_rule(letters, typed, chance, Cause.TEENCODE)
            if not typed.is_valid:
                for twice_mended, second_chance in unconfuse(letters, "teencode"):
                    yield from self._by_rule(twice_mended, typed, chance * second_chance * SECOND_RULE, Cause.TEENCODE)

    def _by_rule(self, letters: str, typed: Syllable, chance: float, cause: Cause) -> Iterator[Candidate]:
        for text, syllable in self.same_letters(letters):
            marks = diacritics_chance(syllable, Syllable(letters, typed.tone))
            yield _slipped(text, typed, chance, marks, cause)

    def _mistyped(self, typed: Syllable) -> Iterator[Candidate]:
        is_bare = typed.is_bare
        for edits, bare in self._near.find(unaccent(typed.letters), 1):
            if not edits:
                continue
            for text, syllable in self.same_letters(bare):
                chance, marks = key_slip(syllable.letters, typed.letters)
                marks *= tone_chance(syllable.tone, typed.tone)
                if is_bare or chance * marks > HOPELESS_SLIP:
                    yield _slipped(text, typed, chance * self._spellings[text], marks, Cause.KEYBOARD)

    def _halves(self, word: str) -> Iterator[Candidate]:
        """Two syllables with the space between them left out."""
        is_bare = word.isascii()
        for at in range(1, len(word)):
            for left in self._as_syllable(word[:at], is_bare):
                for right in self._as_syllable(word[at:], is_bare):
                    text = f"{left} {right}"
                    cause = Cause.SPACING + ALSO_STRIPPED if is_bare and not text.isascii() else Cause.SPACING
                    yield Candidate(text, KEYS["space_dropped"], cause)

    def _repeated(self, word: str) -> Iterator[Candidate]:
        """A syllable with two or more of its first or last letters typed again: `ththanh`, `đượcược`."""
        for at in range(2, len(word) - 1):
            left = word[:at]
            right = word[at:]
            if left in self._spellings and unaccent(left).endswith(unaccent(right)):
                yield Candidate(left, KEYS["repeated"], Cause.KEYBOARD)
            if right in self._spellings and unaccent(right).startswith(unaccent(left)):
                yield Candidate(right, KEYS["repeated"], Cause.KEYBOARD)

    def _as_syllable(self, part: str, is_bare: bool) -> list[str]:
        if is_bare:
            return [text for text, _ in self.same_letters(part)[:MOST_HALVES]]
        return [part] if Syllable.parse(part).spell() in self._spellings else []

    def _unstretched(self, word: str, typed: Syllable) -> Iterator[Candidate]:
        """`quáaaa` and `đẹppp`."""
        letters = _REPEATS.sub(r"\1", typed.letters)
        if len(letters) > 1 and letters[-1] == unaccent(letters[-2]):
            letters = letters[:-1]  # `thếee`
        extra_letters = len(typed.letters) - len(letters)
        if not extra_letters or not word.isalpha() or (len(letters) < 2 and word.isascii()):
            return
        short = Syllable(letters, typed.tone[:1])
        chance = KEYS["stretched"] if extra_letters == 1 else KEYS["stretched"] * LONG_STRETCH
        for text, syllable in self.same_letters(letters):
            yield _slipped(text, typed, chance, diacritics_chance(syllable, short), Cause.STRETCHED)
        for meaning in self._meanings(short.spell()):
            yield Candidate(meaning.text, meaning.chance * chance, Cause.STRETCHED)

    @cached_property
    def _by_bare_letters(self) -> dict[str, list[str]]:
        bare_spellings = unaccent(" ".join(self._spellings)).split()  # many times as fast as one by one
        texts: dict[str, list[str]] = {}
        for text, bare in zip(self._spellings, bare_spellings, strict=True):
            texts.setdefault(bare, []).append(text)
        return texts

    def _parse_syllables(self, letters: str) -> list[tuple[str, Syllable]]:
        bare = unaccent(letters)
        texts = self._by_bare_letters.get(bare, []) if len(bare) == len(letters) else []
        return [(text, Syllable.parse(text)) for text in texts]

    @cached_property
    def _near(self) -> NearWords:
        return NearWords(self._by_bare_letters, most_edits=1, prefix_length=LONGEST_WORD)


def _slipped(text: str, typed: Syllable, chance: float, marks: float, cause: Cause) -> Candidate:
    """A slip of letters. In a bare word, the missing marks are explained by the style instead."""
    if marks < 1 and typed.is_bare:
        return Candidate(text, chance, cause + ALSO_STRIPPED)
    return Candidate(text, chance * marks, cause)

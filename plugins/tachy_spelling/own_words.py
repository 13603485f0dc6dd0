"""Read messages in the light of a vocabulary, and of the user's own short forms."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from tachy import Edit, Span
from tachy_models.memo import TokenMemo
from tachy_models.words import TOKEN, fold, unaccent
from tachy_spelling.candidates import LONGEST_WORD, Candidate
from tachy_spelling.language import bare
from tachy_spelling.names import Roles
from tachy_spelling.near_words import NearWords
from tachy_spelling.phrases import Phrases
from tachy_spelling.readings import Reader, Role
from tachy_spelling.rows import Readings
from tachy_spelling.scanning import Passage, Scanner
from tachy_spelling.styles import Cause
from tachy_spelling.syllables import is_syllable, match_case
from tachy_spelling.vocabulary import Vocabulary
from tachy_toolkit.patterns import UserPattern

SLIP_CHANCES = (1.0, 0.02, 0.002)  # of typing one of the bot's words with no, one or two letters wrong
SHORTEST_WITH_SLIPS = (0, 4, 5)  # letters, for each of those
FEWEST_WORDS = 100  # a smaller vocabulary's words are weighed as if among this many
MOST_NEAR_WORDS = 8
INDEXED_LETTERS = 7
UNMISTAKABLE_NAME = 3  # words; a name this long is known by its letters alone
_WORD_CHARACTER = re.compile(r"\w")


class VocabularyScanner(Scanner):
    def __init__(self, reader: Reader, vocabulary: Vocabulary | None, short_forms: Mapping[str, str]) -> None:
        """`short_forms` beat those of the vocabulary."""
        super().__init__(reader)
        vocabulary = vocabulary or Vocabulary()
        self._patterns = list(map(UserPattern, vocabulary.patterns))
        self._names = Phrases(vocabulary.names)
        self._words = {word.lower() for word in vocabulary.words}
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        for word in vocabulary.words:
            self._by_letters[bare(word)].append(word)
        self._own_forms = {_form_key(form) for form in short_forms}
        self._meanings = {
            _form_key(form): meaning for form, meaning in {**vocabulary.short_forms, **short_forms}.items()
        }
        self._forms = Phrases(self._meanings)
        self._fixed = TokenMemo(reader.fixed)
        self._with_near_words = TokenMemo(self._read_with_near_words)

    def pattern_spans(self, text: str) -> Iterator[Span]:
        """The matches of its regular expressions that begin and end at the edge of a word."""
        for pattern in self._patterns:
            for start, end in pattern.spans(text):
                outside = text[max(start - 1, 0) : start] + text[end : end + 1]
                if not _WORD_CHARACTER.search(outside):
                    yield Span(start, end)

    def name_spans(self, text: str) -> Iterator[Span]:
        """Its names of several words, as they are written or with marks missing."""
        tokens = TOKEN.findall(text)
        places = [found for found in self._names.find(tokens) if found.end - found.start > 1]
        matches = list(TOKEN.finditer(text)) if places else []
        for start, end, names in places:
            if any(_lacks_only_marks(tokens[start:end], name) for name in names):
                yield Span(matches[start].start(), matches[end - 1].end())

    def is_own_form(self, text: str) -> bool:
        """Whether the user asked for this to be expanded, even if it looks like a code."""
        form = _form_key(text)
        return form in self._own_forms and _form_key(self._meanings[form]) != form

    def read(self, passage: Passage, roles: Roles) -> None:
        tokens = passage.tokens
        settled = self._expand_forms(passage, roles)
        settled |= self._settle_names(passage, roles, settled)
        roles |= {at: Role.LOCKED for at, token in enumerate(tokens) if token.lower() in self._words}
        roles |= dict.fromkeys(settled, Role.LOCKED)
        super().read(passage, roles)
        for at, readings in enumerate(passage.readings):
            if at in settled:
                # It keeps what it says about the style of typing.
                evidence = self.reader.read(tokens[at]).evidence
                passage.readings[at] = self._fixed[settled[at]]._replace(evidence=evidence)
            elif not readings.is_common and roles.get(at, Role.ORDINARY) < Role.PERSON:
                passage.readings[at] = self._with_near_words[tokens[at]] or readings

    def _expand_forms(self, passage: Passage, roles: Roles) -> dict[int, str]:
        """Make the edits for the short forms, and give what each of their tokens now stands for."""
        settled: dict[int, str] = {}
        for start, end, _ in self._forms.find(passage.tokens):
            first = passage.spans[start][0]
            last = passage.spans[end - 1][1]
            typed = passage.text[first:last]
            form = _form_key(typed)
            # What we learned spares capitals, which may be an acronym or a name. What the user wrote does not.
            highest = Role.MIXED_CASE if form in self._own_forms else Role.ORDINARY
            is_open = all(at not in settled and roles.get(at, Role.ORDINARY) <= highest for at in range(start, end))
            if form not in self._meanings or not is_open:
                continue
            meaning = unicodedata.normalize("NFC", self._meanings[form])
            if _form_key(meaning) == form and (meaning.islower() or meaning == typed):
                passage.kept.update(span[0] for span in passage.spans[start:end])
                roles.update(dict.fromkeys(range(start, end), Role.ORDINARY))  # which keeps it out of pairs
                continue
            is_shouted = passage.text.isupper()
            replacement = match_case(meaning, typed) if is_shouted or typed.istitle() else meaning
            passage.edits.append(Edit(first, last, replacement, "teencode"))
            words = " ".join(TOKEN.findall(meaning))
            settled |= dict.fromkeys(range(start, end), words)
        return settled

    def _settle_names(self, passage: Passage, roles: Roles, taken: Mapping[int, str]) -> dict[int, str]:
        """Keep each name that is typed as the bot has it, and give a long one the marks that it lacks."""
        settled: dict[int, str] = {}
        for start, end, names in self._names.find(passage.tokens):
            places = range(start, end)
            if any(at in settled or at in taken for at in places):
                continue
            typed = passage.tokens[start:end]
            spellings = {tuple(TOKEN.findall(name.lower())) for name in names if _lacks_only_marks(typed, name)}
            if any(list(map(fold, words)) == list(map(fold, typed)) for words in spellings):
                settled.update(zip(places, typed, strict=True))
            elif len(spellings) == 1 and sum(map(str.isalpha, typed)) >= UNMISTAKABLE_NAME:
                for at, word in zip(places, spellings.pop(), strict=True):
                    token = passage.tokens[at]
                    is_open = token.isascii() and not word.isascii() and roles.get(at) is not Role.LOCKED
                    settled[at] = match_case(word, token) if is_open else token
                    if is_open:
                        passage.edits.append(Edit(*passage.spans[at], settled[at], "diacritics"))
        return settled

    def _read_with_near_words(self, token: str) -> Readings | None:
        """The token's usual readings, and the bot's words that it may be a slip for. None if there are none."""
        word = token.lower()
        is_ordinary = is_syllable(word) or word in self.reader.finder.short_forms or word in self.reader.lexicon.english
        if is_ordinary or not word.isalpha() or len(word) > LONGEST_WORD or not self._words:
            return None
        most_edits = sum(len(word) >= length for length in SHORTEST_WITH_SLIPS[1:])
        share = 1 / max(len(self._by_letters), FEWEST_WORDS)
        near = [
            Candidate(spelling, SLIP_CHANCES[edits] * share, Cause.VOCABULARY)
            for edits, letters in self._near.find(unaccent(word), most_edits)[:MOST_NEAR_WORDS]
            for spelling in self._by_letters[letters]
        ]
        if not near:
            return None
        usual = self.reader.read(token, Role.ORDINARY if token.islower() else Role.CAPITALISED)
        near_rows, near_texts = self.reader.rows_of(near)
        rows = np.concatenate([usual.array(), near_rows])
        rows["text"] = np.arange(len(rows))
        return self.reader.pack(rows, [*map(usual.text, range(usual.size)), *near_texts], token)

    @cached_property
    def _near(self) -> NearWords:
        return NearWords(self._by_letters, most_edits=len(SLIP_CHANCES) - 1, prefix_length=INDEXED_LETTERS)


def _form_key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _lacks_only_marks(typed: Sequence[str], name: str) -> bool:
    """For a name with the same letters: whether each word is typed as it has it, or with no marks at all."""
    words = TOKEN.findall(name)
    return len(words) == len(typed) and all(
        token.isascii() or fold(token) == fold(word) for token, word in zip(typed, words, strict=True)
    )

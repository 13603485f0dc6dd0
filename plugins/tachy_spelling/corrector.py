"""The spelling model at work: protect, repair, weigh each word's readings, and turn the sure ones into edits."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from tachy import AlignedText, Edit, Span
from tachy_models.words import is_payload
from tachy_spelling.broken import broken_lines, broken_spans
from tachy_spelling.caution import Caution
from tachy_spelling.conventions import Conventions
from tachy_spelling.lattice import decode
from tachy_spelling.model import SpellingModel
from tachy_spelling.ngrams import LanguageModel
from tachy_spelling.normalize import Normalizer
from tachy_spelling.passwords import find_secrets
from tachy_spelling.preferences import PreferringModel
from tachy_spelling.protect import address_spans, code_spans, is_plain_prose, label_spans
from tachy_spelling.readings import Reader
from tachy_spelling.scanning import Passage, Scanner
from tachy_spelling.settings import SpellingSettings
from tachy_spelling.syllables import match_case

if TYPE_CHECKING:
    from tachy_spelling.own_words import VocabularyScanner
    from tachy_spelling.vocabulary import Vocabulary

BATCH_UNITS = 3500  # a usual batch at once, which spreads numpy's overhead; more would only cost memory
Numbered = tuple[int, Passage]  # with the number of its text


class Corrector:
    def __init__(
        self, model: SpellingModel, settings: SpellingSettings, vocabulary: "Vocabulary | None" = None
    ) -> None:
        self._ranker = model.ranker
        self._disabled = frozenset(settings.disable)
        self._reader = Reader(model.lexicon, model.ngrams, model.stored, settings.register)
        self._normalizer = Normalizer(model.lexicon, settings.disable)
        self._caution = Caution(model.lexicon, settings)
        self._ngrams: LanguageModel = model.ngrams
        self._own_words: VocabularyScanner | None = None
        tone_style = settings.tone_style
        if vocabulary or settings.short_forms:
            from tachy_spelling import own_words

            self._own_words = own_words.VocabularyScanner(self._reader, vocabulary, settings.short_forms)
        if vocabulary and vocabulary.pairs:
            self._ngrams = PreferringModel(model.ngrams, model.lexicon, vocabulary.pairs)
        if vocabulary and tone_style == "keep":
            tone_style = vocabulary.tone_style
        self._scanner = self._own_words or Scanner(self._reader)
        self._conventions = Conventions(tone_style, settings.i_style, model.lexicon.spellings)

    def protect(self, text: str) -> list[Span]:
        if is_payload(text):
            return [Span(0, len(text))]
        spans = [secret.span for secret in find_secrets(text) if secret.is_certain]
        codes = label_spans(text)
        if not is_plain_prose(text):
            spans += address_spans(text)
            codes += [*code_spans(text), *broken_spans(text)]
        if self._own_words:
            spans += self._own_words.pattern_spans(text)
            codes = [span for span in codes if not self._own_words.is_own_form(text[span.start : span.end])]
        repairs = self._normalizer.edits(text) if codes else []
        if repairs:
            # `tr&#7855;ng` and `3năm` only look like codes.
            repaired = AlignedText(text).protect(Span(edit.start, edit.end) for edit in repairs)
            codes = [span for span in codes if not repaired.is_protected(*span)]
        return spans + codes

    def normalize(self, text: AlignedText) -> list[Edit]:
        edits = self._normalizer.edits(text.text)
        return [edit for edit in edits if not text.is_protected(edit.start, edit.end)] if text.protected else edits

    def prepare(self, text: str) -> AlignedText:
        """Protect and normalize, for a caller that has no pipeline."""
        protected = AlignedText(text).protect(self.protect(text))
        return protected.apply(self.normalize(protected))

    def correct(self, texts: Sequence[AlignedText]) -> list[list[Edit]]:
        texts = list(map(self._with_words_to_spare, texts))
        edits: list[list[Edit]] = [[] for _ in texts]
        scanned = ((number, passage) for number, text in enumerate(texts) for passage in self._scanner.scan(text))
        for batch in _batches(scanned):
            numbers, passages = zip(*batch, strict=True)
            self._weigh(passages)
            for number, passage in zip(numbers, passages, strict=True):
                edits[number] += passage.edits
        if self._disabled:
            edits = [[edit for edit in found if edit.kind not in self._disabled] for found in edits]
        return list(map(self._conventions.follow, texts, edits))

    def name_spans(self, text: str) -> list[Span]:
        """Where a corrected text has one of the vocabulary's names of several words."""
        return list(self._own_words.name_spans(text)) if self._own_words else []

    def _with_words_to_spare(self, text: AlignedText) -> AlignedText:
        """Close to corrections what other plugins need not spare, and what only the repairs brought to light."""
        spans = [secret.span for secret in find_secrets(text.text)]
        if text.protected:  # as any broken word is
            spans += broken_lines(text.text)
        if text.changes:
            spans += self.protect(text.text)
        return text.protect(spans) if spans else text

    def _weigh(self, passages: Sequence[Passage]) -> None:
        """Add to each passage's edits the changes that are sure enough."""
        lattice = decode([passage.readings for passage in passages], self._reader, self._ngrams)
        if not lattice:
            return
        view = self._ranker.rank(lattice, self._ngrams)
        for number, unit, text, kind, confidence in self._caution.changes(lattice, view.best, passages):
            passage = passages[number]
            start, end = passage.spans[unit]
            if start not in passage.kept:
                passage.edits.append(Edit(start, end, match_case(text, passage.tokens[unit]), kind, confidence))


def _batches(passages: Iterable[Numbered]) -> Iterator[list[Numbered]]:
    batch = []
    units = 0
    for number, passage in passages:
        batch.append((number, passage))
        units += len(passage.readings)
        if units >= BATCH_UNITS:
            yield batch
            batch = []
            units = 0
    if batch:
        yield batch

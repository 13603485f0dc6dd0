"""The spelling model at work: scan texts, weigh their readings, and turn the sure ones into edits."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tachy import AlignedText, Edit, Span
from tachy_models import ModelFolder
from tachy_spelling.candidates import NEGATIONS
from tachy_spelling.conventions import Conventions, usual_tone_style
from tachy_spelling.lattice import Lattice, decode
from tachy_spelling.normalize import encoding_edits
from tachy_spelling.protect import protected_spans
from tachy_spelling.ranking import doubtful, ranker_inputs
from tachy_spelling.readings import Reader
from tachy_spelling.scanning import Sentence, scan
from tachy_spelling.settings import SpellingSettings
from tachy_spelling.styles import KINDS, Source
from tachy_spelling.syllables import match_case
from tachy_spelling.vocabulary import Vocabulary
from tachy_spelling.vocabulary_files import read_entries

BATCH_UNITS = 2800  # a usual batch at once, which spreads numpy's overhead; more would only cost memory
NEGATION_MARGIN = 0.2
_LEAST_RIVALS = [{"diacritics": 0.0, "teencode": 1.0}.get(kind, 0.7) for kind in KINDS]


class Corrector:
    def __init__(self, settings: SpellingSettings) -> None:
        folder = ModelFolder("spelling", settings.model)
        self._settings = settings
        self._reader = Reader.open(folder)
        self._ranker = folder.graph("ranker.onnx")
        self._is_negation = np.array([word in NEGATIONS for word in self._reader.lexicon.words])
        self._vocabulary: Vocabulary | None = None
        tone_style: str = settings.tone_style
        if settings.vocabulary:
            entries = read_entries(settings.vocabulary)
            self._vocabulary = Vocabulary(entries, self._reader)
            tone_style = usual_tone_style(entries.lines) if tone_style == "keep" else tone_style
        self._conventions = Conventions(tone_style, settings.i_style, self._reader.lexicon.spellings)

    def protect(self, text: str) -> list[Span]:
        return [*protected_spans(text), *(self._vocabulary.protected_spans(text) if self._vocabulary else ())]

    def normalize(self, text: AlignedText) -> list[Edit]:
        edits = () if "unicode" in self._settings.disable else encoding_edits(text.text)
        return [edit for edit in edits if not text.is_protected(edit.start, edit.end)]

    def correct(self, texts: Sequence[AlignedText]) -> list[list[Edit]]:
        edits: list[list[Edit]] = [[] for _ in texts]
        scanned = ((n, one) for n, text in enumerate(texts) for one in scan(text, self._reader, self._vocabulary))
        for batch in _batches(scanned):
            if not (lattice := decode([sentence.readings for _, sentence in batch], self._reader)):
                continue
            self._rank(lattice)
            for index, unit, text, source, confidence in self._choices(lattice):
                number, sentence = batch[index]
                start, end = sentence.span(unit)
                typed = texts[number].text[start:end]
                replacement = match_case(sentence.readings[unit].texts[text], typed)
                kind = "diacritics" if source == Source.MARKS and typed.isascii() else KINDS[source]
                if kind not in self._settings.disable:
                    edits[number].append(Edit(start, end, replacement, kind, round(confidence, 3)))
        return list(map(self._conventions.follow, texts, edits))

    def _rank(self, lattice: Lattice) -> None:
        """Replace the trigrams' probabilities by the ranker's wherever they are in doubt."""
        if doubts := doubtful(lattice):
            (ranked,) = self._ranker(ranker_inputs(lattice, doubts, self._reader.ngrams))
            lattice.probability[doubts.readings[doubts.exists]] = ranked[doubts.exists]

    def _choices(self, lattice: Lattice) -> Iterator[tuple[int, int, int, int, float]]:
        """For each word to change: its sentence, its place there, the reading's text and class, and the confidence."""
        doubts, least = lattice.doubts(), self._settings.min_confidence
        (open_,) = (doubts >= least / 2).nonzero()
        if not len(open_):
            return
        rows, best = lattice.rows, lattice.best(other=True).take(open_)
        negative = np.add.reduceat(lattice.probability * self._is_negation.take(rows["head"]), lattice.starts[:-1])
        columns: list[Any] = [rows["text"].take(best), rows["source"].take(best), lattice.probability.take(best)]
        columns += [open_, doubts.take(open_), negative.take(open_)]
        for text, source, confidence, at, doubt, negation in zip(*(column.tolist() for column in columns), strict=True):
            # A bare word need only beat the word as typed: its likeliest marks serve better than none.
            # A slip must be fairly likely as well, and a short form must beat all its other meanings too.
            is_sure = confidence >= least * max(confidence + 1 - doubt, _LEAST_RIVALS[source])
            # Where `dung` may be `đừng` or `dùng`, a guess could lose or add a negation.
            if is_sure and abs(negation - 0.5) > NEGATION_MARGIN:
                yield *lattice.locate(at), text, source, confidence


def _batches(sentences: Iterable[tuple[int, Sentence]]) -> Iterator[list[tuple[int, Sentence]]]:
    batch, units = [], 0
    for entry in sentences:
        batch.append(entry)
        units += len(entry[1].readings)
        if units >= BATCH_UNITS:
            yield batch
            batch, units = [], 0
    if batch:
        yield batch

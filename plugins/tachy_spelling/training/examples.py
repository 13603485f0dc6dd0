"""The ranker's examples: mistype correct lines, decode them, and label each doubtful position."""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np

from tachy import AlignedText
from tachy_spelling.features import InputMaker, Inputs, Question, View
from tachy_spelling.lattice import decode
from tachy_spelling.lexicon import model_key
from tachy_spelling.protect import address_spans, code_spans, label_spans
from tachy_spelling.readings import Reader
from tachy_spelling.scanning import Scanner
from tachy_spelling.short_forms import short_forms
from tachy_spelling.syllables import is_syllable
from tachy_spelling.typist import Typist

CERTAIN = 0.999  # it learns from surer positions than it is asked about
LINES_AT_ONCE = 200
# Shares of chat lines.
RUN_ON = 0.2
LOWER_CASE = 0.25
WITH_INITIALS = 0.08
_PUNCTUATION = re.compile(r"[.,!?;]+(?= |$)")


def as_chat(line: str, rng: random.Random) -> str:
    """Add what people do in chat and nobody is to correct: no punctuation, no capitals, and initials of their own."""
    if rng.random() < RUN_ON:
        line = _PUNCTUATION.sub("", line)
    if rng.random() < LOWER_CASE:
        line = line.lower()
    return _with_initials(line, rng) if rng.random() < WITH_INITIALS else line


def _with_initials(line: str, rng: random.Random) -> str:
    words = line.split(" ")
    start = rng.randrange(len(words))
    end = start + rng.choice([3, 3, 4])
    if end > len(words) or not all(map(is_syllable, words[start:end])):
        return line
    initials = "".join(word[0] for word in words[start:end]).lower()
    if is_syllable(initials) or initials in short_forms("social") or initials in short_forms("customer"):
        return line
    return " ".join([*words[:start], initials, *words[end:]])


def draw_examples(lines: Sequence[str], typist: Typist, reader: Reader, *, chat: bool) -> Iterator[Inputs]:
    """The ranker's inputs, and `labels`."""
    scanner = Scanner(reader)
    input_maker = InputMaker(reader.lexicon)
    for start in range(0, len(lines), LINES_AT_ONCE):
        passages = []
        sources = []
        for line in lines[start : start + LINES_AT_ONCE]:
            noisy = AlignedText(line).apply(typist.mistype(line, chat=chat))
            spans = [*address_spans(noisy.text), *code_spans(noisy.text), *label_spans(noisy.text)]
            for passage in scanner.scan(noisy.protect(spans)):
                passages.append(passage)
                sources.append(noisy)
        lattice = decode([passage.readings for passage in passages], reader, reader.ngrams)
        if not lattice:
            continue
        view = View.of(lattice)
        question = Question.about(lattice, np.flatnonzero(view.confidence < CERTAIN))
        labels = []
        texts = lattice.rows["text"][question.readings]
        for number, unit, options in zip(*lattice.locate(question.positions), texts, strict=True):
            passage = passages[number]
            first, last = sources[number].to_original(*passage.spans[unit])
            readings = [passage.readings[unit].texts[option] for option in options]
            labels.append(_right_reading(readings, sources[number].original[first:last]))
        inputs = input_maker.inputs(lattice, question, view, lattice.probability, reader.ngrams)
        yield inputs | {"labels": np.array(labels, np.int64)}


def _right_reading(readings: list[str], answer: str) -> int:
    """Where no reading is right, the least harm is to keep the word."""
    for word_key in (str.lower, model_key):
        keys = [list(map(word_key, text.split())) for text in [answer, *readings]]
        if keys[0] in keys[1:]:
            return keys[1:].index(keys[0])
    return 0

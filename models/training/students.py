"""A student whose word list covers everyday Vietnamese as well as its task."""

from collections.abc import Iterable
from pathlib import Path

from tachy_models.training.student import Student, repeated_words, word_list
from tachy_models.training.teacher import word_vectors
from training import sources


def new_student(data: Path, sentences: Iterable[list[str]], *, dropout: float) -> Student:
    common = [row[0] for row in sources.lexicon(data, "syllable_freq")[:5500]]
    foreign = [row[0].lower() for row in sources.lexicon(data, "foreign_tokens")[:2500]]
    words = word_list([*repeated_words(sentences), *common, *foreign])
    return Student(words, word_vectors(words), dropout=dropout)

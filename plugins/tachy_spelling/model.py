"""A spelling model's folder, opened."""

from pathlib import Path
from typing import NamedTuple

from tachy_models import ModelFolder
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Ngrams
from tachy_spelling.ranking import Ranker
from tachy_spelling.readings import open_tables
from tachy_spelling.rows import StoredReadings


class SpellingModel(NamedTuple):
    lexicon: Lexicon
    ngrams: Ngrams
    stored: StoredReadings
    ranker: Ranker

    @classmethod
    def open(cls, path: Path | None = None) -> "SpellingModel":
        with ModelFolder("spelling", path).reading() as folder:
            return cls(*open_tables(folder), Ranker(folder))

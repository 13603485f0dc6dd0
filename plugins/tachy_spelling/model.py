"""A spelling model's folder, opened."""

from pathlib import Path
from typing import NamedTuple

from tachy_models import ModelFolder
from tachy_spelling import format_1
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Ngrams
from tachy_spelling.ranking import Ranker
from tachy_spelling.readings import open_tables
from tachy_spelling.rows import StoredReadings


class SpellingModel(NamedTuple):
    lexicon: Lexicon
    ngrams: Ngrams
    stored: StoredReadings | None
    ranker: Ranker

    @classmethod
    def open(cls, path: Path | None = None) -> "SpellingModel":
        with ModelFolder("spelling", path).reading() as folder:
            lexicon, ngrams, stored = open_tables(folder)
            graph = format_1.RankerGraph(folder, lexicon) if folder.format == 1 else folder.graph("ranker.onnx")
            return cls(lexicon, ngrams, stored, Ranker(graph, lexicon))

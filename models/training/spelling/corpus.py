"""The public corpus, proofread."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lexicon import CLASSES, WordIds, model_key
from tachy_spelling.syllables import Syllable
from tachy_spelling.training.proofreading import proofread
from tachy_spelling.training.streams import Text
from training import sources

FORMAL = ("wikipedia_1", "wikipedia_2", "wikipedia_3", "laws")
EVERYDAY = ("literature_pd", "ud_vtb", "xquad")
UNSEEN_EVERYDAY = ("ntrex_news", "d2l_book")
SPOKEN = ("tatoeba", "commonvoice", "xcopa", "talpco", "cocoa_mt")
NAMES = (*FORMAL, *EVERYDAY, *UNSEEN_EVERYDAY, *SPOKEN)
LEAST_COUNT = 4


@dataclass
class Corpus:
    text: Text
    source_of_line: NDArray[np.int8]  # a place in NAMES

    def part(self, *names: str) -> Text:
        return self.text.select(np.isin(self.source_of_line, [NAMES.index(name) for name in names]))


def read_corpus(data: Path, work: Path) -> Corpus:
    """The work folder keeps it for a second run."""
    path = work / "spelling-corpus.npz"
    if not path.exists():
        corpus = _proofread(data)
        tokens = np.frombuffer(" ".join(corpus.text.tokens).encode(), np.uint8)
        with path.with_suffix(".partial").open("wb") as file:
            np.savez(file, tokens=tokens, numbers=corpus.text.numbers, source_of_line=corpus.source_of_line)
        path.with_suffix(".partial").replace(path)
    with np.load(path) as arrays:
        text = Text(arrays["tokens"].tobytes().decode().split(" "), arrays["numbers"])
        return Corpus(text, arrays["source_of_line"])


def _proofread(data: Path) -> Corpus:
    source_of_line = []

    def lines() -> Iterator[str]:
        for number, name in enumerate(NAMES):
            for line in sources.corpus(data, name):
                source_of_line.append(number)
                yield line

    counted = sources.lexicon(data, "syllable_freq")
    common = [word for word, count, *_ in counted if int(count) >= LEAST_COUNT and Syllable.parse(word).is_valid]
    syllables = WordIds([*CLASSES, *dict.fromkeys(map(model_key, common))])
    misspellings = dict(line.split("\t") for line in sources.own_lines("misspelt_pairs.tsv"))
    text = proofread(Text.of(lines()), syllables, misspellings)
    return Corpus(text, np.array(source_of_line, np.int8))

"""The spelling model's plain-data files."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_models.words import unaccent
from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.readings import Reader
from training.spelling.counting import PRIORS, KneserNey, pack
from training.spelling.texts import Register, encode

Arrays = dict[str, NDArray[Any]]
LISTED_ENGLISH = 2000


def ngram_arrays(registers: dict[str, Register], lexicon: Lexicon) -> tuple[Arrays, Arrays]:
    """The tables without the held-out text, to train the ranker on, and the tables to ship."""
    size = len(lexicon.words)
    formal = KneserNey(encode(registers["formal"].seen, lexicon), size, None)
    small = [registers[name] for name in PRIORS if name != "formal"]
    partial, whole = (
        pack([formal, *(KneserNey(encode(lines, lexicon), size, formal.lowest) for lines in texts)])
        for texts in ([part.seen for part in small], [part.seen + part.held_out for part in small])
    )
    return partial, whole


def reading_arrays(reader: Reader) -> Arrays:
    """The readings of every common word, so that only a real typo needs a search at run time."""
    lexicon = reader.lexicon
    common = [*lexicon.spellings, *map(unaccent, lexicon.spellings), *reader.finder.short_forms]
    common += [*lexicon.words[len(CLASSES) :], *list(lexicon.english)[:LISTED_ENGLISH]]
    numbers = {word: number for number, word in enumerate(sorted({word for word in common if word.isalpha()}))}
    parts = []
    for word in list(numbers):
        rows, texts = reader.search(word)
        rows["text"] = [numbers.setdefault(texts[text], len(numbers)) for text in rows["text"]]
        parts.append(rows)
    return {
        "texts": np.frombuffer("\n".join(numbers).encode(), np.uint8),
        "starts": np.cumsum([0, *map(len, parts)]),
        "rows": np.concatenate(parts),
    }


def archive(arrays: Mapping[str, Any], *, compress: bool) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)
    return buffer.getvalue()

"""The spelling model's plain-data files."""

import io
import random
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_models.words import unaccent
from tachy_spelling.keystrokes import METHODS
from tachy_spelling.lattice import PLAUSIBLE
from tachy_spelling.lexicon import CLASSES, Lexicon
from tachy_spelling.readings import Reader, Rows
from tachy_spelling.styles import Source
from tachy_spelling.syllables import Syllable
from tachy_spelling.typist import keystrokes
from training.spelling.counting import PRIORS, KneserNey, pack
from training.spelling.texts import Register, encode

Arrays = dict[str, NDArray[Any]]
LISTED_FOREIGN, LISTED_AS_KEYS = 8000, 1500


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
    numbers = {word: number for number, word in enumerate(_common_words(reader))}
    parts = []
    for word in list(numbers):
        rows, texts = reader.search(word)
        rows = rows[_has_a_chance(rows, reader)]
        rows["text"] = [numbers.setdefault(texts[text], len(numbers)) for text in rows["text"]]
        parts.append(reader.pack(rows, texts, word))
    return {
        "texts": np.frombuffer("\n".join(numbers).encode(), np.uint8),
        "starts": np.cumsum([0, *(part.size for part in parts)]),
        "rows": np.concatenate([part.array() for part in parts]),
        "evidence": np.array([np.frombuffer(part.evidence) for part in parts], np.float32),
        "is_common": np.array([part.is_common for part in parts]),
    }


def _common_words(reader: Reader) -> list[str]:
    lexicon, rng = reader.lexicon, random.Random(0)
    syllables = list(map(Syllable.parse, lexicon.spellings))
    words = {*lexicon.spellings, *map(unaccent, lexicon.spellings), *(one.spell(late_tone=True) for one in syllables)}
    words |= {keystrokes(one, method, rng) for one in syllables[:LISTED_AS_KEYS] for method in METHODS * 4}
    words |= {*reader.finder.short_forms, *lexicon.words[len(CLASSES) :]}
    words |= {*islice(lexicon.english, LISTED_FOREIGN), *islice(lexicon.foreign, LISTED_FOREIGN)}
    return sorted(word for word in words if word[0].isalpha() and word.isalnum())


def _has_a_chance(rows: Rows, reader: Reader) -> NDArray[np.bool_]:
    """The word as typed, and the readings that some style of typing makes more than hopeless."""
    rates = reader.rates.copy()
    rates[:, Source.KEPT] = 1  # one word with marks among bare ones is still best left alone
    weights = rates[:, rows["source"]] * rows["chance"] + rates[:, rows["other_source"]] * rows["other_chance"]
    priors = weights * reader.ngrams.unigram[rows["head"]]
    return np.append(True, (priors > PLAUSIBLE * priors.max(1, keepdims=True)).any(0)[1:])


def archive(arrays: Mapping[str, Any], *, compress: bool) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)
    return buffer.getvalue()

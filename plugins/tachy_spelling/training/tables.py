"""The stored readings of common words, so that only a real typo needs a search at run time."""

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
from tachy_spelling.lexicon import CLASSES
from tachy_spelling.readings import Reader
from tachy_spelling.rows import Rows
from tachy_spelling.styles import ALSO_STRIPPED, Cause
from tachy_spelling.syllables import Syllable
from tachy_spelling.typist import keystrokes

STORED_FOREIGN = 8000  # words, from each of the English and the foreign list
STORED_AS_KEYS = 1500  # syllables, as Telex and VNI keys
PLAUSIBLE_WITHOUT_MARKS = 1e-3  # a bare word has so many plain readings that a slip seldom beats them all
WAYS_TO_TYPE = 4  # tries for each of those


def reading_arrays(reader: Reader) -> dict[str, NDArray[Any]]:
    """What `StoredReadings` takes."""
    numbers = {word: number for number, word in enumerate(_common_words(reader))}
    stored = []
    for word in list(numbers):
        rows, texts = reader.search(word)
        rows = rows[_has_a_chance(rows, reader)]
        rows["text"] = [numbers.setdefault(texts[text], len(numbers)) for text in rows["text"]]
        stored.append(reader.pack(rows, texts, word))
    return {
        "texts": np.frombuffer("\n".join(numbers).encode(), np.uint8),
        "starts": np.cumsum([0, *(readings.size for readings in stored)]),
        "rows": np.concatenate([readings.array() for readings in stored]),
        "evidence": np.array([np.frombuffer(readings.evidence) for readings in stored], np.float32),
        "is_common": np.array([readings.is_common for readings in stored]),
    }


def _common_words(reader: Reader) -> list[str]:
    lexicon = reader.lexicon
    rng = random.Random(0)
    syllables = list(map(Syllable.parse, lexicon.spellings))
    words = {*lexicon.spellings, *lexicon.words[len(CLASSES) :], *reader.finder.short_forms}
    words |= set(map(unaccent, lexicon.spellings))
    words |= {syllable.spell(late_tone=True) for syllable in syllables}
    for syllable in syllables[:STORED_AS_KEYS]:
        words |= {keystrokes(syllable, method, rng) for method in METHODS * WAYS_TO_TYPE}
    words |= {*islice(lexicon.english, STORED_FOREIGN), *islice(lexicon.foreign, STORED_FOREIGN)}
    return sorted(word for word in words if word[0].isalpha() and word.isalnum())


def _has_a_chance(rows: Rows, reader: Reader) -> NDArray[np.bool_]:
    """The word as typed, and the readings that some style of typing makes more than hopeless."""
    rates = reader.rates.copy()
    rates[:, Cause.KEPT] = 1  # one word with marks among bare ones is still best left alone
    weights = rates[:, rows["cause"]] * rows["chance"] + rates[:, rows["other_cause"]] * rows["other_chance"]
    priors = weights * reader.ngrams.unigram[rows["head"]]
    least = np.where(rows["cause"] >= ALSO_STRIPPED, PLAUSIBLE_WITHOUT_MARKS, PLAUSIBLE)
    is_plausible = (priors > least * priors.max(1, keepdims=True)).any(0)
    return np.append(True, is_plausible[1:])


def archive(arrays: Mapping[str, Any], *, compress: bool) -> bytes:
    buffer = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(buffer, **arrays)
    return buffer.getvalue()

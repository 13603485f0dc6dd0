"""Ways of typing. How the rest of a sentence was typed is evidence about each word in it."""

from enum import IntEnum

import numpy as np

from tachy_spelling.language import table
from tachy_spelling.ngrams import Floats


class Source(IntEnum):
    """How a reading explains what was typed."""

    PLAIN = 0  # as typed, and it has no marks
    KEPT = 1  # as typed, with its marks
    STRIPPED = 2
    MARKS = 3
    MISPLACED = 4
    KEYBOARD = 5
    SPELLING = 6
    SPACING = 7
    TELEX = 8
    VNI = 9
    TEENCODE = 10
    STRETCHED = 11
    VOCABULARY = 12


# A reading's class is its source, plus this when the word's marks were left out as well.
ALSO_STRIPPED = len(Source)
CLASSES = 2 * len(Source)
# The kind that users see, and the column of errors.toml that scales it.
_KIND_AND_RATE = {
    Source.PLAIN: ("", None),
    Source.KEPT: ("", "kept"),
    Source.STRIPPED: ("diacritics", "stripped"),
    Source.MARKS: ("tone", "marks"),
    Source.MISPLACED: ("tone", None),
    Source.KEYBOARD: ("keyboard", "letters"),
    Source.SPELLING: ("spelling", "letters"),
    Source.SPACING: ("spacing", "letters"),
    Source.TELEX: ("telex", "telex"),
    Source.VNI: ("vni", "vni"),
    Source.TEENCODE: ("teencode", "teencode"),
    Source.STRETCHED: ("stretched", "teencode"),
    Source.VOCABULARY: ("vocabulary", None),
}
KINDS = [_KIND_AND_RATE[source][0] for source in Source] * 2
_STYLES = table("errors")["styles"]
STYLES = len(_STYLES)
ENGLISH_SHARE = 0.02
# English is one more style, the last, in which nothing is corrected.
LOG_SHARES = np.log([*(style["share"] for style in _STYLES.values()), ENGLISH_SHARE])


def class_rates() -> Floats:
    """A row for each style and a column for each class of reading."""
    rates = np.array([[style.get(rate, 1.0) for _, rate in _KIND_AND_RATE.values()] for style in _STYLES.values()])
    return np.hstack([rates, rates * rates[:, [Source.STRIPPED]]])

"""Ways of typing. How the rest of a message was typed is evidence about each word in it."""

from enum import IntEnum

import numpy as np

from tachy_spelling.language import table
from tachy_spelling.ngrams import Floats


class Cause(IntEnum):
    """Why a reading came out as it was typed."""

    PLAIN = 0  # it is as typed, and has no marks
    KEPT = 1  # it is as typed, with its marks
    STRIPPED = 2  # all its marks were left out
    MARKS = 3  # a mark is wrong or missing
    MISPLACED = 4  # the tone is on the wrong letter
    KEYBOARD = 5
    SPELLING = 6
    SPACING = 7
    TELEX = 8
    VNI = 9
    TEENCODE = 10
    STRETCHED = 11
    VOCABULARY = 12  # it is a word of the user's, mistyped
    TONELESS = 13  # its tone was left out by habit, but not all of its other marks


# This is added to a cause when the word's marks were left out as well.
ALSO_STRIPPED = len(Cause)
CAUSES = 2 * len(Cause)
# The kind that users see, and the column of errors.toml that scales it.
_KIND_AND_RATE = {
    Cause.PLAIN: ("", None),
    Cause.KEPT: ("", "kept"),
    Cause.STRIPPED: ("diacritics", "stripped"),
    Cause.MARKS: ("tone", "marks"),
    Cause.MISPLACED: ("tone", None),
    Cause.KEYBOARD: ("keyboard", "letters"),
    Cause.SPELLING: ("spelling", "letters"),
    Cause.SPACING: ("spacing", "letters"),
    Cause.TELEX: ("telex", "telex"),
    Cause.VNI: ("vni", "vni"),
    Cause.TEENCODE: ("teencode", "teencode"),
    Cause.STRETCHED: ("stretched", "teencode"),
    Cause.VOCABULARY: ("vocabulary", None),
    Cause.TONELESS: ("tone", "toneless"),
}
KINDS = [_KIND_AND_RATE[cause][0] for cause in Cause] * 2
_STYLES = table("errors")["styles"]
STYLES = len(_STYLES)
SHARES = np.array([style["share"] for style in _STYLES.values()])
ENGLISH_SHARE = 0.02  # English is one more style, the last, in which nothing is corrected


def cause_rates() -> Floats:
    """A row for each style and a column for each cause."""
    columns = [rate for _, rate in _KIND_AND_RATE.values()]
    rates = np.array([[style.get(column, 1.0) for column in columns] for style in _STYLES.values()])
    also_stripped = rates * rates[:, [Cause.STRIPPED]]
    return np.hstack([rates, also_stripped])

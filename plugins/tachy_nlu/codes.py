"""Features as whole numbers, so that a batch of them is looked up at once. Stored models depend on these numbers."""

import zlib

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]
CODE_BITS = 32
_MULTIPLIER = 1_000_000_007


def code_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def paired(first: Codes, second: Codes) -> Codes:
    """A code for two features together, which depends on their order."""
    codes: Codes = (first * _MULTIPLIER + second) % 2**CODE_BITS
    return codes


def rows_of(codes: Codes, known: Codes) -> Codes:
    """Each code's place in the sorted `known` ones. An unknown code gets the place after the last."""
    places = known.searchsorted(codes)
    places[known.take(places, mode="clip") != codes] = len(known)
    return places

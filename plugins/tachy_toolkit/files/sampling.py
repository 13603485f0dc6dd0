"""Look at the first lines of a stream without losing them."""

from collections.abc import Iterator
from itertools import chain

from tachy_toolkit.files.headers import SAMPLE

_MOST_CHARACTERS = 1_000_000


def sampled(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all of them again."""
    sample = []
    characters = 0
    for line in lines:
        sample.append(line)
        characters += len(line)
        if len(sample) == SAMPLE or characters > _MOST_CHARACTERS:
            break
    return sample, chain(sample, lines)

"""Read slots off B-, I- and O tags."""

from collections.abc import Sequence
from typing import NamedTuple


class Extent(NamedTuple):
    label: str
    first: int
    last: int


def extents(tags: Sequence[str]) -> list[Extent]:
    """The label, first word and last word of each run of B- and I- tags."""
    runs: list[Extent] = []
    for index, tag in enumerate(tags):
        if tag == "O":
            continue
        label = tag[2:] if tag.startswith(("B-", "I-")) else tag
        follows_its_run = runs and runs[-1].label == label and runs[-1].last == index - 1
        if follows_its_run and not tag.startswith("B-"):
            runs[-1] = runs[-1]._replace(last=index)
        else:
            runs.append(Extent(label, index, index))
    return runs

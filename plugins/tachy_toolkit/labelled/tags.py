"""Read slots off B-, I- and O tags."""

from collections.abc import Sequence


def extents(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """The label, first word and last word of each run of B- and I- tags."""
    runs: list[tuple[str, int, int]] = []
    for at, tag in enumerate(tags):
        if tag == "O":
            continue
        label = tag[2:] if tag[:2] in ("B-", "I-") else tag
        if not tag.startswith("B-") and runs and runs[-1][::2] == (label, at - 1):
            runs[-1] = (label, runs[-1][1], at)
        else:
            runs.append((label, at, at))
    return runs

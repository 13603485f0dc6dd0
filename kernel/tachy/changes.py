"""How a text differs from its original, and how two rounds of such changes add up."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple

from tachy.values import Copy, Span

_ORIGINAL_START = attrgetter("original_start")
_ORIGINAL_END = attrgetter("original_end")
_RANGE = itemgetter(0, 1)


class Change(NamedTuple):
    """`text[start:end]` stands in place of `original[original_start:original_end]`."""

    start: int
    end: int
    original_start: int
    original_end: int
    kind: str
    confidence: float
    copy: Copy | None = None


def moved(span: Span, changes: Sequence[Change]) -> Span:
    """Where a range of the original ends up. It takes in the whole of any change that it touches."""
    first = bisect_right(changes, span.start, key=_ORIGINAL_END)
    after = bisect_left(changes, span.end, key=_ORIGINAL_START)
    if first >= after:  # it touches no change
        shift = 0
        if first > 0:
            previous = changes[first - 1]
            shift = previous.end - previous.original_end
        return Span(span.start + shift, span.end + shift)
    kept_before = max(changes[first].original_start - span.start, 0)
    kept_after = max(span.end - changes[after - 1].original_end, 0)
    return Span(changes[first].start - kept_before, changes[after - 1].end + kept_after)


class _Placed(NamedTuple):
    """A change, with its range in the text between the two rounds."""

    start: int
    end: int
    is_later: bool
    change: Change


def composed(earlier: Sequence[Change], later: Sequence[Change]) -> list[Change]:
    """Join two rounds of changes. Those that overlap in the text between the rounds become one."""
    placed = [_Placed(change.start, change.end, False, change) for change in earlier]
    placed += [_Placed(change.original_start, change.original_end, True, change) for change in later]
    # What to add to an offset in between, to reach the original and the newest text.
    to_original = 0
    to_newest = 0
    joined = []
    for start, end, group in _overlapping(placed):
        newest_start = start + to_newest
        original_start = start + to_original
        kind = group[0].change.kind
        confidence = 1.0
        copy = None
        for _, _, is_later, change in group:
            if is_later:
                to_newest = change.end - change.original_end
                kind = change.kind
            else:
                to_original = change.original_end - change.end
            confidence = min(confidence, change.confidence)
            copy = copy or change.copy
        joined.append(Change(newest_start, end + to_newest, original_start, end + to_original, kind, confidence, copy))
    return joined


def _overlapping(placed: list[_Placed]) -> Iterator[tuple[int, int, list[_Placed]]]:
    """Each run of changes that overlap, with the range that it covers."""
    group: list[_Placed] = []
    end = 0
    for item in sorted(placed, key=_RANGE):
        if group and item.start >= end:
            yield group[0].start, end, group
            group = []
        group.append(item)
        end = max(end, item.end)
    if group:
        yield group[0].start, end, group

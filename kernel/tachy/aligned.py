"""Text that remembers where each of its parts came from. All offset work happens here."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter, index, itemgetter
from typing import NamedTuple

from tachy.values import Copy, Edit, Span

_START, _END, _RANGE = itemgetter(0), itemgetter(1), itemgetter(0, 1)
_Step = tuple[int, int, str, str, float, Copy | None]  # an Edit's fields, and the Copy that it makes


class Change(NamedTuple):
    """`text[start:end]` stands in place of `original[original_start:original_end]`."""

    start: int
    end: int
    original_start: int
    original_end: int
    kind: str
    confidence: float
    copy: Copy | None = None


def checked_span(start: int, end: int, length: int) -> tuple[int, int]:
    """A range that is known to fit a text of this length."""
    if not 0 <= start <= end <= length:
        raise ValueError(f"the range {start}..{end} does not fit a text of {length} characters")
    return index(start), index(end)


class AlignedText:
    """An immutable text, its protected spans, and the changes that lead to it from `original`."""

    __slots__ = ("changes", "original", "protected", "text")

    def __init__(self, text: str) -> None:
        self.original = self.text = text
        self.protected: Sequence[Span] = ()  # sorted and disjoint, like `changes`
        self.changes: Sequence[Change] = ()

    def protect(self, spans: Iterable[Span]) -> "AlignedText":
        """The same text with more of it closed to edits."""
        merged: list[Span] = []
        new = [checked_span(start, end, len(self.text)) for start, end in spans]
        for start, end in sorted([*self.protected, *new]):
            if merged and start < merged[-1].end:
                merged[-1] = Span(merged[-1].start, max(merged[-1].end, end))
            elif start < end:
                merged.append(Span(start, end))
        return self._with(self.text, merged, self.changes)

    def is_protected(self, start: int, end: int) -> bool:
        """Whether editing this range would alter a protected span."""
        following = bisect_right(self.protected, start, key=_END)
        return following < len(self.protected) and self.protected[following].start < end

    def slice(self, start: int, end: int) -> "AlignedText":
        """A new text that starts from this range and keeps its protected spans."""
        part = AlignedText(self.text[start:end])
        if (spans := self.protected) and start < end:
            touched = spans[bisect_right(spans, start, key=_END) : bisect_left(spans, end, key=_START)]
            part.protected = [Span(max(left, start) - start, min(right, end) - start) for left, right in touched]
        return part

    def apply(self, edits: Iterable[Edit], copies: Iterable[tuple[Copy, str]] = ()) -> "AlignedText":
        """Make edits and insert copied words, all at offsets of the present text.

        Those that would alter a protected span are left out. Overlapping ones are an error.
        """
        steps = [step for step in map(self._checked, edits) if self._alters(step)]
        steps += [self._checked(Edit(c.at, c.at, words, "copy", c.confidence), c) for c, words in copies]
        if self.protected:
            steps = [step for step in steps if not self.is_protected(step[0], step[1])]
        if not steps:
            return self
        parts, fresh, done, shift = [], [], 0, 0
        for start, end, replacement, kind, confidence, copy in sorted(steps, key=_RANGE):
            if start < done:
                raise ValueError(f"two edits overlap at offset {start}")
            parts += [self.text[done:start], replacement]
            fresh.append(Change(start + shift, start + shift + len(replacement), start, end, kind, confidence, copy))
            done, shift = end, shift + len(replacement) - (end - start)
        protected = [_moved(span, fresh) for span in self.protected]
        changes = list(_composed(self.changes, fresh)) if self.changes else fresh
        return self._with("".join(parts) + self.text[done:], protected, changes)

    def to_original(self, start: int, end: int) -> Span:
        """The range of `original` behind a range of `text`. A change that it touches is taken whole."""
        before = bisect_right(self.changes, start, key=_START)
        if before:
            change = self.changes[before - 1]
            first = change.original_start if start < change.end else change.original_end + start - change.end
        else:
            first = start
        before = bisect_left(self.changes, end, key=_START)
        if before:
            change = self.changes[before - 1]
            end = change.original_end + max(end - change.end, 0)
        return Span(first, max(first, end))

    def overwrite(self, edits: Iterable[Edit]) -> "AlignedText":
        """Make edits even inside protected spans. A span that one of them touches is protected no longer."""
        edits = [Edit(*step[:-1]) for step in map(self._checked, edits) if self._alters(step)]
        spared = [span for span in self.protected if not any(span.start < e.end and e.start < span.end for e in edits)]
        return self._with(self.text, spared, self.changes).apply(edits)

    def _checked(self, edit: Edit, copy: Copy | None = None) -> _Step:
        if not isinstance(edit, Edit) or not isinstance(edit.replacement, str) or not isinstance(edit.kind, str):
            raise TypeError(f"expected an Edit with text as its replacement and kind, got {type(edit).__name__}")
        start, end = checked_span(edit.start, edit.end, len(self.text))
        return start, end, edit.replacement, edit.kind, checked_confidence(edit.confidence), copy

    def _alters(self, step: _Step) -> bool:
        return self.text[step[0] : step[1]] != step[2]

    def _with(self, text: str, protected: Sequence[Span], changes: Sequence[Change]) -> "AlignedText":
        other = AlignedText(self.original)
        other.text, other.protected, other.changes = text, protected, changes
        return other


def checked_confidence(confidence: float) -> float:
    if not 0 <= confidence <= 1:
        raise ValueError(f"a confidence lies between 0 and 1, not {confidence}")
    return float(confidence)


def _moved(span: Span, changes: Sequence[Change]) -> Span:
    """Where a span that no change touches ends up."""
    before = bisect_right(changes, span.start, key=attrgetter("original_end"))
    shift = changes[before - 1].end - changes[before - 1].original_end if before else 0
    return Span(span.start + shift, span.end + shift)


def _composed(earlier: Sequence[Change], later: Sequence[Change]) -> Iterator[Change]:
    """Join two rounds of changes. Those that overlap in the text between the rounds become one."""
    events = sorted(
        [(c.start, c.end, False, c) for c in earlier] + [(c.original_start, c.original_end, True, c) for c in later],
        key=_RANGE,
    )
    back = forth = at = 0  # what to add to an offset in between to reach the original, and the new text
    while at < len(events):
        start, end, _, change = events[at]
        first = at
        new_start, original_start, kind, confidence = start + forth, start + back, change.kind, 1.0
        while at == first or (at < len(events) and events[at][0] < end):
            _, event_end, is_later, change = events[at]
            if is_later:
                forth, kind = change.end - change.original_end, change.kind
            else:
                back = change.original_end - change.end
            at, end, confidence = at + 1, max(end, event_end), min(confidence, change.confidence)
        copy = next((event[3].copy for event in events[first:at] if event[3].copy), None)
        yield Change(new_start, end + forth, original_start, end + back, kind, confidence, copy)

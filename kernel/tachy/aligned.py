"""Text that remembers where each of its parts came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import index, itemgetter

from tachy.changes import Change, composed, moved
from tachy.errors import UsageError, WrongTypeError
from tachy.values import Copy, Edit, Overwrite, Span

_START = itemgetter(0)
_END = itemgetter(1)
_RANGE = itemgetter(0, 1)
_Step = tuple[int, int, str, str, float, Copy | None]  # an Edit's fields, and the Copy that it makes


def checked_span(start: int, end: int, length: int) -> tuple[int, int]:
    """A range that is known to fit a text of this length."""
    if not 0 <= start <= end <= length:
        raise UsageError(f"the range {start}..{end} does not fit a text of {length} characters")
    return index(start), index(end)


def checked_confidence(confidence: float) -> float:
    if not 0 <= confidence <= 1:
        raise UsageError(f"a confidence lies between 0 and 1, not {confidence}")
    return float(confidence)


class AlignedText:
    """An immutable text, its protected spans, and the changes that lead to it from `original`."""

    __slots__ = ("changes", "original", "protected", "text")

    def __init__(self, text: str) -> None:
        self.original = text
        self.text = text
        self.protected: Sequence[Span] = ()  # sorted and disjoint, like `changes`
        self.changes: Sequence[Change] = ()

    def protect(self, spans: Iterable[Span]) -> "AlignedText":
        """The same text with more of it closed to edits."""
        new = [checked_span(start, end, len(self.text)) for start, end in spans]
        if not new:
            return self
        return self._with(self.text, _merged([*self.protected, *new]), self.changes)

    def is_protected(self, start: int, end: int) -> bool:
        """Whether editing this range would alter a protected span."""
        following = bisect_right(self.protected, start, key=_END)
        return following < len(self.protected) and self.protected[following].start < end

    def slice(self, start: int, end: int) -> "AlignedText":
        """A new text that starts from this range and keeps its protected spans."""
        part = AlignedText(self.text[start:end])
        if self.protected and start < end:
            first = bisect_right(self.protected, start, key=_END)
            after = bisect_left(self.protected, end, key=_START)
            touched = self.protected[first:after]
            part.protected = [Span(max(span.start, start) - start, min(span.end, end) - start) for span in touched]
        return part

    def apply(self, edits: Iterable[Edit], copies: Iterable[tuple[Copy, str]] = ()) -> "AlignedText":
        """Make edits and insert copied words, all at offsets of the present text.

        Those that would alter a protected span are left out, but for an Overwrite. Overlapping ones are an error.
        """
        steps = []
        for edit in edits:
            step = self._checked(edit)
            if self._alters(edit) and not (self.protected and self.refuses(edit)):
                steps.append(step)
        for copy, words in copies:
            step = self._checked(Edit(copy.at, copy.at, words, "copy", copy.confidence), copy)
            if not self.is_protected(copy.at, copy.at):
                steps.append(step)
        return self._after(steps) if steps else self

    def refuses(self, edit: Edit) -> bool:
        """Whether `apply` would leave this edit out to spare a protected span."""
        return self.is_protected(edit.start, edit.end) and not isinstance(edit, Overwrite) and self._alters(edit)

    def overwrite(self, edits: Iterable[Edit]) -> "AlignedText":
        """Make edits even inside protected spans. A span that one of them touches is protected no longer."""
        steps = []
        spared = self.protected
        for edit in edits:
            step = self._checked(edit)
            if self._alters(edit):
                steps.append(step)
                spared = [span for span in spared if span.end <= edit.start or edit.end <= span.start]
        return self._with(self.text, spared, self.changes)._after(steps) if steps else self

    def to_original(self, start: int, end: int) -> Span:
        """The range of `original` behind a range of `text`. A change that it touches is taken whole."""
        changes = self.changes
        if not changes:
            return Span(start, max(start, end))
        changes_before = bisect_right(changes, start, key=_START)
        if changes_before:
            change = changes[changes_before - 1]
            start = change.original_start if start < change.end else change.original_end + start - change.end
        changes_before = bisect_left(changes, end, key=_START)
        if changes_before:
            change = changes[changes_before - 1]
            end = change.original_end + max(end - change.end, 0)
        return Span(start, max(start, end))

    def _checked(self, edit: Edit, copy: Copy | None = None) -> _Step:
        if not isinstance(edit, Edit) or not isinstance(edit.replacement, str) or not isinstance(edit.kind, str):
            raise WrongTypeError(f"expected an Edit with text as its replacement and kind, got {type(edit).__name__}")
        start, end = checked_span(edit.start, edit.end, len(self.text))
        return start, end, edit.replacement, edit.kind, checked_confidence(edit.confidence), copy

    def _alters(self, edit: Edit) -> bool:
        return self.text[edit.start : edit.end] != edit.replacement

    def _after(self, steps: list[_Step]) -> "AlignedText":
        pieces = []
        fresh = []
        done = 0  # how much of the present text is in `pieces`
        shift = 0  # how much longer the new text is so far
        for start, end, replacement, kind, confidence, copy in sorted(steps, key=_RANGE):
            if start < done:
                raise UsageError(f"two edits overlap at offset {start}")
            pieces += [self.text[done:start], replacement]
            new_start = start + shift
            fresh.append(Change(new_start, new_start + len(replacement), start, end, kind, confidence, copy))
            done = end
            shift += len(replacement) - (end - start)
        pieces.append(self.text[done:])
        protected = _merged([moved(span, fresh) for span in self.protected]) if self.protected else ()
        changes = composed(self.changes, fresh) if self.changes else fresh
        return self._with("".join(pieces), protected, changes)

    def _with(self, text: str, protected: Sequence[Span], changes: Sequence[Change]) -> "AlignedText":
        other = AlignedText(self.original)
        other.text = text
        other.protected = protected
        other.changes = changes
        return other


def _merged(ranges: Iterable[tuple[int, int]]) -> list[Span]:
    """Sorted and disjoint, without empty ones."""
    merged: list[Span] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, end))
        elif start < end:
            merged.append(Span(start, end))
    return merged

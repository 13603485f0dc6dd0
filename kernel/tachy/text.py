"""What a message and a query have in common: a text that hooks search and edit."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from tachy.aligned import AlignedText
from tachy.results import RefusedEdit, Timing
from tachy.values import Edit, Overwrite, Span


class Trace:
    """What is noted about a message when `trace` is asked for."""

    def __init__(self) -> None:
        self.timings: list[Timing] = []
        self.refused: list[RefusedEdit] = []
        self._pending: list[tuple[str, str | None, bool]] = []  # refusals in the hook that is running

    def refuse(self, text: str, replacement: str | None, *, was_skipped: bool) -> None:
        self._pending.append((text, replacement, was_skipped))

    def end_hook(self, timing: Timing) -> None:
        self.timings.append(timing)
        self.refused += [RefusedEdit(timing.plugin, timing.hook, *refusal) for refusal in self._pending]
        self._pending.clear()


class Text:
    aligned: AlignedText  # the text, its protected spans, and how it differs from what it began as
    state: dict[str, Any]  # notes between a plugin's hooks
    data: dict[str, Any]  # JSON values for the result, each under a key of the plugin's choice
    trace: Trace | None

    @property
    def text(self) -> str:
        """The text as the earlier hooks have left it. A hook's offsets refer to this."""
        return self.aligned.text

    @property
    def protected(self) -> Sequence[Span]:
        """The ranges of `text` that an Edit cannot alter, in order."""
        return self.aligned.protected

    def is_protected(self, start: int, end: int) -> bool:
        """Whether editing this range would alter a protected span."""
        return self.aligned.is_protected(start, end)

    def find(self, pattern: str | re.Pattern[str]) -> list[Span]:
        """The range of each match of a regular expression."""
        return [Span(*match.span()) for match in re.finditer(pattern, self.text)]

    def replace(
        self,
        pattern: str | re.Pattern[str],
        replacement: str | Callable[[re.Match[str]], str],
        kind: str = "edit",
        confidence: float = 1.0,
        *,
        protected: bool = False,
    ) -> list[Edit]:
        """An edit for each match of a regular expression. The replacement is read as `re.sub` reads it.

        Matches in protected spans are left out, unless `protected` is set.
        """
        make = Overwrite if protected else Edit
        edits: list[Edit] = []
        for match in re.finditer(pattern, self.text):
            if protected or not self.is_protected(*match.span()):
                new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
                edits.append(make(*match.span(), new, kind, confidence))
            elif self.trace:
                # A function is not called for this, so that tracing changes nothing.
                wanted = match.expand(replacement) if isinstance(replacement, str) else None
                self.trace.refuse(match[0], wanted, was_skipped=True)
        return edits

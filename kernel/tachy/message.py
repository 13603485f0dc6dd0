"""What hooks receive: a message on its way through the stages, and the queries cut from it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from tachy.aligned import AlignedText
from tachy.errors import RequiredPluginError
from tachy.results import Failure, Timing
from tachy.values import Edit, Part, Span, Understanding


class _Text:
    aligned: AlignedText
    data: dict[str, Any]  # JSON values for the result, each under a key of the plugin's choice

    @property
    def text(self) -> str:
        """The text as the earlier hooks have left it. A hook's offsets refer to this."""
        return self.aligned.text

    @property
    def protected(self) -> Sequence[Span]:
        """The ranges of `text` that no edit can alter, in order."""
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
        """An edit for each match of a regular expression. The replacement is literal text, or a function of the match.

        Matches in protected spans are left out, unless `protected` is set, which only `prepare` can use.
        """
        return [
            Edit(*match.span(), replacement if isinstance(replacement, str) else replacement(match), kind, confidence)
            for match in re.finditer(pattern, self.text)
            if protected or not self.is_protected(*match.span())
        ]


class Message(_Text):
    """Hooks read `text`, `protected`, `original` and `context`, keep notes in `state`, and publish them in `data`."""

    def __init__(self, text: str, context: Sequence[str] = ()) -> None:
        self.original = text
        self.context = context  # the same user's earlier messages, corrected, oldest first
        self.state: dict[str, Any] = {}
        self.data = {}
        # The rest belongs to the kernel.
        self.aligned = AlignedText(text)
        self.parts: Sequence[Part] = ()
        self.queries: list[Query] = []
        self.failures: list[Failure] = []
        self.timings: list[Timing] = []
        self.refusal: RequiredPluginError | None = None

    @property
    def message(self) -> "Message":
        return self


class Query(_Text):
    """One request, cut from `message.text[start:end]`.

    In `prepare` and `understand`, `text` is the NLU's own copy. In `amend` it is the real query
    again, and `understanding` holds the answer.
    """

    def __init__(self, message: Message, part: Part) -> None:
        self.message = message
        self.start, self.end, self.confidence = part
        self.state: dict[str, Any] = {}
        self.data = {}
        self.understanding = Understanding()
        self.aligned = self.rewritten = message.aligned.slice(part.start, part.end)

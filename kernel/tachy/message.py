"""What hooks receive: a message on its way through the stages, and the queries cut from it."""

from collections.abc import Sequence
from typing import Any

from tachy.aligned import AlignedText
from tachy.errors import RequiredPluginError
from tachy.results import Failure, Timing
from tachy.values import Span, Understanding


class _Text:
    aligned: AlignedText

    @property
    def text(self) -> str:
        """The text as the earlier hooks have left it. A hook's offsets refer to this."""
        return self.aligned.text

    @property
    def protected(self) -> Sequence[Span]:
        """The ranges of `text` that no edit can alter, in order."""
        return self.aligned.protected


class Message(_Text):
    """Hooks read `text`, `protected`, `original` and `context`, and may keep notes in `state`."""

    def __init__(self, text: str, context: Sequence[str] = ()) -> None:
        self.original = text
        self.context = context  # the same user's earlier messages, corrected, oldest first
        self.state: dict[str, Any] = {}
        # The rest belongs to the kernel.
        self.aligned = AlignedText(text)
        self.parts = [Span(0, len(text))]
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

    def __init__(self, message: Message, span: Span) -> None:
        self.message = message
        self.start, self.end = span
        self.understanding = Understanding()
        self.aligned = self.rewritten = message.aligned.slice(*span)

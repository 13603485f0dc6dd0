"""What hooks receive: a message on its way through the stages, and the queries cut from it."""

from collections.abc import Iterable, Sequence
from copy import copy as shallow_copy
from typing import Any

from tachy.aligned import AlignedText, checked_confidence, checked_span
from tachy.copying import rewritten
from tachy.errors import RequiredPluginError, UsageError
from tachy.results import Entity, Failure, Reply
from tachy.session import Session
from tachy.text import Text, Trace
from tachy.understanding import checked_understanding
from tachy.values import Copy, Edit, Overwrite, Part, Span, Understanding

_NOT_UNDERSTOOD = Understanding()


class Message(Text):
    """One message from a customer. docs/api.md lists what hooks may use."""

    def __init__(
        self, text: str, context: Sequence[str] = (), session: Session | None = None, *, trace: bool = False
    ) -> None:
        self.original = text
        self.aligned = AlignedText(text)
        self.context = context  # the same customer's earlier messages, corrected, oldest first
        self.session = session
        self.queries: list[Query] = []
        self.state = {}
        self.data = {}
        self.top_level: dict[str, Any] = {}  # JSON values for the top level of the result's `to_dict()`
        # The rest belongs to the kernel.
        self.parts: Sequence[Part] = ()
        self.replies: Sequence[Reply] = ()
        self.failures: list[Failure] = []
        self.refusal: RequiredPluginError | None = None
        self.trace = Trace() if trace else None

    @property
    def message(self) -> "Message":
        return self

    def cut(self, start: int, end: int, confidence: float = 1.0) -> "Query":
        """For `review`: a new query that is this range of `text`, without the blanks at its ends."""
        start, end = checked_span(start, end, len(self.text))
        for edge in (start, end):
            if any(self._divides(span, edge) for span in self.protected):
                raise UsageError(f"a cut at {edge} would go through a protected span")
        part = Part(start, end, checked_confidence(confidence))
        return Query(self, self.trimmed(part) or part)

    def whole(self) -> "Query":
        """For `review`: the whole corrected message as one query."""
        return self.cut(0, len(self.text))

    def merge(self, *queries: "Query") -> "Query":
        """For `review`: neighbouring queries as one, with the words between them and without their rewrites."""
        return self.cut(min(query.start for query in queries), max(query.end for query in queries))

    def trimmed(self, part: Part) -> Part | None:
        """The part without the blanks at its ends, unless that is all it has."""
        text = self.aligned.text[part.start : part.end]
        start = part.end - len(text.lstrip())
        end = part.start + len(text.rstrip())
        return Part(start, end, part.confidence) if start < end else None

    def _divides(self, span: Span, offset: int) -> bool:
        return bool(self.text[span.start : offset].strip() and self.text[offset : span.end].strip())


class Query(Text):
    """One request, cut from `message.text[start:end]`.

    In `prepare` and `understand`, `text` is the NLU's own copy. From `amend` on it is the real query
    again, and `understanding` holds the answer. The methods for `review` give a new query, and leave this one alone.
    """

    def __init__(self, message: Message, part: Part) -> None:
        self.message = message
        self.start, self.end, self.confidence = part
        self.aligned = message.aligned.slice(part.start, part.end)
        self.understanding = _NOT_UNDERSTOOD
        self.is_understood = False  # whether the NLU has been asked, whatever it answered
        self.state = {}
        self.data = {}
        # The rest belongs to the kernel.
        self.real = self.aligned  # what `aligned` is, except while the NLU's copy stands in
        self.nlu_copy: AlignedText | None = None
        self.inherited: Sequence[Entity] = ()
        self.trace = message.trace

    @property
    def copies(self) -> list[Copy]:
        """What has been copied into it, in order."""
        return [change.copy for change in self.real.changes if change.copy]

    def as_typed(self) -> "Query":
        """For `review`: its own range of the corrected message, with every copy and edit undone."""
        return self._with_text(self.message.aligned.slice(self.start, self.end))

    def without(self, *copies: Copy) -> "Query":
        """For `review`: with some of its `copies` undone. The words that they replaced come back."""
        undone = [change for change in self.real.changes if change.copy in copies]
        edits = []
        insertions = []
        for change in self.real.changes:
            start = change.original_start
            end = change.original_end
            words = self.real.text[change.start : change.end]
            is_beside_undone = any(start <= other.original_end and other.original_start <= end for other in undone)
            if change.copy and change not in undone:
                insertions.append((change.copy._replace(at=start), words))
                edits.append(Overwrite(start, end, ""))
            elif not is_beside_undone:
                edits.append(Overwrite(start, end, words, change.kind, change.confidence))
        return self._with_text(self.as_typed().real.apply(edits, insertions))

    def rewrite(self, steps: Iterable[Edit | Copy]) -> "Query":
        """For `review`: with more edits and copies, at offsets of its present `text`."""
        return self._with_text(rewritten(self.real, steps, self.message.text, self.message.context))

    def with_understanding(self, understanding: Understanding) -> "Query":
        """For `review`: with this as its final answer, so that the NLU is not asked."""
        other = self._twin()
        other.understanding = checked_understanding(understanding, len(self.real.text))
        other.is_understood = True
        return other

    def inherit(self, entity: str, value: Any, role: str | None = None) -> "Query":
        """For `review`: with one more entity, which its words do not hold."""
        other = self._twin()
        other.inherited = [*self.inherited, Entity(entity, value, None, None, True, str(value), role)]
        return other

    def _with_text(self, text: AlignedText) -> "Query":
        other = self._twin()
        other.aligned = text
        other.real = text
        if text.text != self.real.text:
            other.nlu_copy = None
            other.understanding = _NOT_UNDERSTOOD
            other.is_understood = False
        return other

    def _twin(self) -> "Query":
        other = shallow_copy(self)
        other.state = dict(self.state)
        other.data = dict(self.data)
        return other

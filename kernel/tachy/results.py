"""What the pipeline returns. Offsets count code points in the original message, end exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tachy.values import Intent


class Correction(NamedTuple):
    start: int
    end: int
    original: str
    replacement: str
    kind: str
    confidence: float


class Entity(NamedTuple):
    """An `inferred` entity was recovered: it points at its antecedent, or nowhere if that is in the context.

    `text` is how the query says it, and `value` is what that was resolved to.
    """

    entity: str
    value: Any
    start: int | None
    end: int | None
    inferred: bool
    text: str
    role: str | None
    group: str | None = None  # entities with the same group belong together, such as a dish and its size

    def to_dict(self) -> dict[str, Any]:
        fields = self._asdict()
        if self.group is None:
            del fields["group"]
        return fields


class Recovered(NamedTuple):
    """Words copied into a query: from a range of the message, or from the context's message number `turn`.

    `query_start` and `query_end` count in the query's text, and `turn_start` and `turn_end` in that turn, as corrected.
    """

    text: str
    start: int | None
    end: int | None
    turn: int | None
    confidence: float
    query_start: int | None = None
    query_end: int | None = None
    turn_start: int | None = None
    turn_end: int | None = None


class Failure(NamedTuple):
    """A plugin that was skipped for this message."""

    plugin: str
    hook: str
    message: str


class Timing(NamedTuple):
    """The time that one hook took; in a batch, this message's equal share."""

    plugin: str
    hook: str
    milliseconds: float


class RefusedEdit(NamedTuple):
    """An edit that was not made, because `text` is protected. `replacement` is None if it was never worked out."""

    plugin: str
    hook: str
    text: str
    replacement: str | None
    was_skipped: bool  # `replace` left it out, so the hook never returned it


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """One self-contained request, and the range of the message that it was cut from."""

    text: str
    start: int
    end: int
    confidence: float  # that it is cut and completed correctly
    intent: Intent | None
    ranking: Sequence[Intent]
    entities: list[Entity]
    recovered: list[Recovered]
    data: dict[str, Any]  # what plugins attached

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "confidence": self.confidence,
            "intent": self.intent._asdict() if self.intent else None,
            "ranking": [intent._asdict() for intent in self.ranking],
            "entities": [entity.to_dict() for entity in self.entities],
            "recovered": [copy._asdict() for copy in self.recovered],
        }
        if self.data:
            fields["data"] = self.data
        return fields


@dataclass(frozen=True, slots=True)
class Result:
    """Everything known about one message. `corrections`, applied to `text`, give `corrected`."""

    text: str
    corrected: str
    corrections: list[Correction]
    queries: list[ParsedQuery]
    errors: list[Failure]
    data: dict[str, Any]  # what plugins attached
    trace: list[Timing] | None = None
    refused: list[RefusedEdit] | None = None  # like `trace`, only when it was asked for
    top_level: dict[str, Any] = field(default_factory=dict)  # plugins' own keys for `to_dict`

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        fields: dict[str, Any] = {
            "text": self.text,
            "corrected": self.corrected,
            "corrections": [correction._asdict() for correction in self.corrections],
            "queries": [query.to_dict() for query in self.queries],
            "errors": [failure._asdict() for failure in self.errors],
        }
        if self.data:
            fields["data"] = self.data
        if self.trace is not None:
            fields["trace"] = [timing._asdict() for timing in self.trace]
        if self.refused:
            fields["refused"] = [edit._asdict() for edit in self.refused]
        for key, value in self.top_level.items():
            fields.setdefault(key, value)
        return fields


class Reply(NamedTuple):
    """What the bot answered to one query. `query` is None for messages that tachy or a plugin added."""

    query: ParsedQuery | None
    messages: list[dict[str, Any]]

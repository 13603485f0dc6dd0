"""What the pipeline returns. Offsets count code points in the original message, end exclusive."""

from dataclasses import dataclass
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
    """An `inferred` entity was recovered: it points at its antecedent, or nowhere if that is in the context."""

    entity: str
    value: Any
    start: int | None
    end: int | None
    inferred: bool


class Recovered(NamedTuple):
    """Words copied into a query: from a range of the message, or from the context's message number `turn`."""

    text: str
    start: int | None
    end: int | None
    turn: int | None
    confidence: float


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


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """One self-contained request, and the range of the message that it was cut from."""

    text: str
    start: int
    end: int
    intent: Intent | None
    entities: list[Entity]
    recovered: list[Recovered]

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "intent": self.intent._asdict() if self.intent else None,
            "entities": [entity._asdict() for entity in self.entities],
            "recovered": [copy._asdict() for copy in self.recovered],
        }


@dataclass(frozen=True, slots=True)
class Result:
    """Everything known about one message. `corrections`, applied to `text`, give `corrected`."""

    text: str
    corrected: str
    corrections: list[Correction]
    queries: list[ParsedQuery]
    errors: list[Failure]
    trace: list[Timing] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        fields = {
            "text": self.text,
            "corrected": self.corrected,
            "corrections": [correction._asdict() for correction in self.corrections],
            "queries": [query.to_dict() for query in self.queries],
            "errors": [failure._asdict() for failure in self.errors],
        }
        return fields if self.trace is None else fields | {"trace": [timing._asdict() for timing in self.trace]}

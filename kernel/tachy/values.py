"""What hooks return. Offsets count code points in the text that the hook was given, end exclusive."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Span(NamedTuple):
    """A range of text."""

    start: int
    end: int


class Part(NamedTuple):
    """The range of one request, and the chance that the request will come out right."""

    start: int
    end: int
    confidence: float = 1.0


class Edit(NamedTuple):
    """Replace a range with new text. An empty range inserts; an empty replacement deletes."""

    start: int
    end: int
    replacement: str
    kind: str = "edit"
    confidence: float = 1.0


class Overwrite(Edit):
    """An Edit that is made even in a protected span. The span stays protected, with its new text."""

    __slots__ = ()


class Copy(NamedTuple):
    """Insert words from elsewhere into a query, parted from their neighbours by spaces.

    `source` is a range of `message.text`, or of `message.context[turn]` when `turn` is given.
    It can also be the words themselves, such as a value that a plugin kept in the session.
    """

    at: int
    source: Span | str
    turn: int | None = None
    confidence: float = 1.0


class Intent(NamedTuple):
    name: str
    confidence: float


class Slot(NamedTuple):
    """An entity within a query. Its value is the text that it covers, unless `value` gives another."""

    entity: str
    start: int
    end: int
    value: Any = None
    role: str | None = None
    group: str | None = None


class Understanding(NamedTuple):
    """An NLU's answer for one query. `intent` is None when nothing fits; `ranking` has the likeliest first."""

    intent: Intent | None = None
    slots: Sequence[Slot] = ()
    ranking: Sequence[Intent] = ()

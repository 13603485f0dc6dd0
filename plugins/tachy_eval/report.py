"""What an evaluation finds, in a shape that prints as text, as JSON or as a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Row = dict[str, Any]
Tone = Literal["good", "mixed", "bad", "neutral"]


class Verdict(NamedTuple):
    """One sentence that answers the owner's question, and those that back it up."""

    tone: Tone
    headline: str
    details: Sequence[str] = ()


class Score(NamedTuple):
    """Whether each item was right without tachy, and with it. A side that cannot be scored is empty."""

    name: str
    explanation: str
    right_without: Sequence[bool]
    right_with: Sequence[bool]

    @property
    def fixed(self) -> int:
        return self._count(before=False, after=True)

    @property
    def broken(self) -> int:
        return self._count(before=True, after=False)

    @property
    def gain(self) -> float | None:
        """In points. A loss is negative."""
        if not self.right_without:
            return None
        return 100 * (self.fixed - self.broken) / len(self.right_with)

    def to_dict(self) -> Row:
        is_compared = self.gain is not None
        return {
            "name": self.name,
            "explanation": self.explanation,
            "count": len(self.right_with),
            "without": _rounded(percent(self.right_without)),
            "with": _rounded(percent(self.right_with)),
            "gain": _rounded(self.gain),
            "fixed": self.fixed if is_compared else None,
            "broken": self.broken if is_compared else None,
        }

    def _count(self, *, before: bool, after: bool) -> int:
        return list(zip(self.right_without, self.right_with, strict=False)).count((before, after))


class Share(NamedTuple):
    """How many of `total` messages something would happen to."""

    name: str
    explanation: str
    messages: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.messages / self.total if self.total else 0.0

    def to_dict(self) -> Row:
        return {
            "name": self.name,
            "explanation": self.explanation,
            "count": self.messages,
            "of": self.total,
            "percent": _rounded(self.percent),
        }


class Listing(NamedTuple):
    """Rows with a `text` are messages; the others are lines of a table. `key` names the list in JSON."""

    key: str
    title: str
    explanation: str
    rows: list[Row]
    is_never_cut: bool = False  # a terminal shows only the first rows of the others


@dataclass(frozen=True)
class Report:
    kind: str
    verdict: Verdict
    measure: str  # what the percentages are of
    scores: Sequence[Score] = ()
    shares: Sequence[Share] = ()
    listings: Sequence[Listing] = ()
    nlu: str | None = None  # the NLU that was asked, in words
    facts: Row = field(default_factory=dict)  # more keys for the JSON

    def to_dict(self) -> Row:
        return {
            "kind": self.kind,
            "verdict": self.verdict._asdict(),
            "nlu": self.nlu,
            "measure": self.measure,
            **self.facts,
            "scores": [score.to_dict() for score in self.scores],
            "shares": [share.to_dict() for share in self.shares],
            **{listing.key: listing.rows for listing in self.listings},
        }


def percent(flags: Sequence[bool]) -> float | None:
    if not flags:
        return None
    return 100 * flags.count(True) / len(flags)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2)

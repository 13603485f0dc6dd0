"""What an evaluation finds, in a shape that prints as a table, JSON or a page."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tachy import Result, TachyError

Row = dict[str, Any]


class Report(NamedTuple):
    """Each score is a row with a `name`, a `count` and percentages `without` and `with` tachy."""

    kind: str
    measure: str
    scores: list[Row]
    lists: dict[str, list[Row]]

    def to_dict(self) -> Row:
        return {"kind": self.kind, "measure": self.measure, "scores": self.scores, **self.lists}


def score(name: str, without: Iterable[bool] | None, with_: Iterable[bool]) -> Row:
    flags = list(with_)
    return {"name": name, "count": len(flags), "without": percent(without or ()), "with": percent(flags)}


def percent(flags: Iterable[bool]) -> float | None:
    flags = list(flags)
    return round(100 * sum(flags) / len(flags), 2) if flags else None


def checked(result: Result) -> Result:
    """A failure must not pass for a wrong answer."""
    for plugin, _, message in result.errors:
        raise TachyError(f"{plugin} failed on {result.text[:60]!r}: {message}")
    return result

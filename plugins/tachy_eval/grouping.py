"""Count corrections that repeat, so that each is listed once."""

from tachy import Correction
from tachy_eval.report import Row


class CorrectionGroups:
    """`harm` names the column that counts the messages in which something went wrong, or changed."""

    def __init__(self, harm: str) -> None:
        self._harm = harm
        self._groups: dict[tuple[str, ...], Row] = {}

    def add(self, fix: Correction, text: str, *, is_harmed: bool, wanted: str | None = None) -> None:
        words = {"typed": fix.original.lower(), "got": fix.replacement.lower()}
        if wanted is not None:
            words["wanted"] = wanted.lower()
        empty_group = {**words, "kind": fix.kind, "count": 0, self._harm: 0, "example": text}
        group = self._groups.setdefault(tuple(words.values()), empty_group)
        group["count"] += 1
        if is_harmed:
            group[self._harm] += 1
            group["example"] = text

    def rows(self) -> list[Row]:
        """The most harmful first, then the most frequent."""
        return sorted(self._groups.values(), key=lambda group: (-group[self._harm], -group["count"]))

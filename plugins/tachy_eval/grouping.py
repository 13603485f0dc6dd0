"""Count corrections that repeat, so that each is listed once."""

from collections import defaultdict

from tachy import Correction
from tachy_eval.comparing import Comparison
from tachy_eval.report import Row


class CorrectionGroups:
    """`harm` names the column that counts the corrections in messages where something went wrong, or changed."""

    def __init__(self, harm: str) -> None:
        self._harm = harm
        self._groups: dict[tuple[str, ...], Row] = {}
        # The corrections in a harmed message share one point of blame, so one that stands alone takes it all.
        self._blame: dict[tuple[str, ...], float] = defaultdict(float)

    def add(
        self, fix: Correction, message: Comparison, *, is_harmed: bool, wanted: str | None = None, times: int = 1
    ) -> None:
        words = {"typed": fix.original.lower(), "got": fix.replacement.lower()}
        if wanted is not None:
            words["wanted"] = wanted.lower()
        key = tuple(words.values())
        if key not in self._groups:
            self._groups[key] = {**words, "kind": fix.kind, "count": 0, self._harm: 0, "example": message.text}
        group = self._groups[key]
        group["count"] += times
        if is_harmed:
            group[self._harm] += times
            group["example"] = message.text
            self._blame[key] += times / len(message.corrections)

    def rows(self) -> list[Row]:
        """The most to blame first, then the most frequent."""
        keys = sorted(self._groups, key=lambda key: (-self._blame[key], -self._groups[key]["count"]))
        return [self._groups[key] for key in keys]

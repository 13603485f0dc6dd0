"""The `[spelling]` table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal[
    "diacritics",
    "tone",
    "telex",
    "vni",
    "keyboard",
    "spelling",
    "spacing",
    "teencode",
    "stretched",
    "unicode",
    "vocabulary",
]


@dataclass(frozen=True)
class SpellingSettings:
    model: Path | None = None
    vocabulary: Path | None = None
    min_confidence: float = 0.5
    disable: tuple[Kind, ...] = ()
    tone_style: Literal["keep", "hòa", "hoà"] = "keep"
    i_style: Literal["keep", "kĩ", "kỹ"] = "keep"

    def __post_init__(self) -> None:
        if not 0 < self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be above 0 and at most 1")

"""The `[split]` table."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SplitSettings:
    model: Path | None = None
    min_confidence: float = 0.5  # that every query of a cut or completed message needs
    recover: bool = True
    review: bool = True  # check each split against the bot

    def __post_init__(self) -> None:
        if not 0 < self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be above 0 and at most 1")

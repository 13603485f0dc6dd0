"""The `[spelling]` table."""

from dataclasses import dataclass, field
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
Register = Literal["customer", "social"]
ToneStyle = Literal["keep", "hòa", "hoà"]
IStyle = Literal["keep", "kĩ", "kỹ"]


@dataclass(frozen=True)
class SpellingSettings:
    model: Path | None = None
    vocabulary: Path | None = None
    register: Register = "customer"
    short_forms: dict[str, str] = field(default_factory=dict)
    min_confidence: float = 0.5
    disable: tuple[Kind, ...] = ()
    tone_style: ToneStyle = "keep"
    i_style: IStyle = "keep"

    def __post_init__(self) -> None:
        if not 0 < self.min_confidence <= 1:
            raise ValueError("`min_confidence` must be above 0 and at most 1")
        for form, meaning in self.short_forms.items():
            if not any(map(str.isalnum, form)):
                raise ValueError(f"the short form {form!r} has no letter or digit")
            if not meaning.strip():
                raise ValueError(f"the short form {form!r} has an empty meaning; to keep it, map it to itself")

"""The `[turns]` table."""

from dataclasses import dataclass, field

LONGEST_BURST = 30  # seconds


@dataclass(frozen=True)
class TurnsSettings:
    confirm: list[str] = field(default_factory=list)  # intents that only the customer's own words, or yes, may run
    opens_form: list[str] = field(default_factory=list)  # for a bot whose stories were not fitted
    hold_seconds: float = 300  # after a longer silence, held requests are offered instead of sent
    burst_seconds: float = 0  # how long to wait for more pieces of a message

    def __post_init__(self) -> None:
        if not self.hold_seconds >= 0:
            raise ValueError("`hold_seconds` cannot be negative")
        if not 0 <= self.burst_seconds <= LONGEST_BURST:
            raise ValueError(f"`burst_seconds` must be from 0 to {LONGEST_BURST}")

"""The `[dialogue]` table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class StateSettings:
    takes: dict[str, list[str]] = field(default_factory=dict)  # the slots that an intent may inherit
    requests: dict[str, list[str]] = field(default_factory=dict)  # the slots that an intent asks for
    words: dict[str, list[str]] = field(default_factory=dict)  # what customers call a slot

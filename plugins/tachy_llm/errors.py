"""The ways in which asking the LLM comes to nothing."""

from typing import Literal

from tachy import TachyError

Outcome = Literal["changed", "confirmed", "refused", "skipped", "timeout", "error"]


class NoAnswerError(TachyError):
    """The local result stands. The message is logged and shown, so it never holds a key or the customer's words."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome

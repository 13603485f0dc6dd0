"""What the deciding of turns needs from a bot, however that is reached."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from enum import StrEnum
from typing import Any, NamedTuple

from tachy_dialogue.turns.agenda import Form
from tachy_proxy.asking import RemoteNlu

Said = dict[str, Any]  # one message to the customer, shaped as on Rasa's REST channel


class Status(StrEnum):
    """Whether a conversation can take a new request. The values are labels in the metrics."""

    FREE = "free"
    WAITING = "form"  # whatever is sent next is taken as an answer
    PAUSED = "paused"  # a person has taken over
    UNKNOWN = "no_tracker"


class Turn(NamedTuple):
    text: str  # as the bot gets it
    original: str  # the customer's whole message, but for what a required plugin hides
    number: int  # from 1, among the turns of that message
    later: list[str]  # the requests that are still to be sent

    def metadata(self, given: Any) -> Any:
        """The caller's metadata, and ours under `tachy`."""
        if given is not None and not isinstance(given, dict):
            return given
        return (given or {}) | {"tachy": {"original": self.original, "turn": self.number}}


class Bot(ABC):
    """One sender's conversation, for the length of one message."""

    sender: str
    channel: str = ""  # its name, which sets the limits on buttons
    nlu: RemoteNlu | None = None
    form = Form()  # as of the last `status`, where the bot tells
    shows_its_replies = False  # the customer sees what `send` yields without our help

    @abstractmethod
    async def status(self) -> Status:
        """It never raises. It may be slow, so ask only when the answer can change what is sent."""

    @abstractmethod
    def send(self, turn: Turn) -> AsyncIterator[Said]:
        """Take one turn, once, and yield each reply. Raises UpstreamError; CutOffError if the turn may have run."""

"""What a plugin that knows the bot can tell the splitter. `tachy_fit` is such a plugin."""

from collections.abc import Sequence
from typing import Protocol

from tachy import Understanding
from tachy_split.readings import Weights
from tachy_split.sequence import Tagging

BOT = "split.bot"  # the key in `message.state` under which that plugin leaves its Bot, before the split stage
FALLBACK = "nlu_fallback"  # Rasa's name for no intent


class Bot(Protocol):
    weights: Weights  # for the chances that `retagged` gives
    faintest_cut: float  # a message in which the tagger's chance of a cut stays below this is not retagged

    def retagged(self, tagging: Tagging) -> Tagging:
        """With the cuts where this bot's requests begin and end."""

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        """With calibrated confidences. The intent is None for anything that is no request to this bot."""

    def takes(self, intent: str, entity: str) -> bool:
        """Whether requests with this intent hold that kind of entity."""

    def has_phrase(self, tokens: Sequence[str]) -> bool:
        """Whether these two or three tokens stand together in a single request."""


def intent_of(answer: Understanding) -> str | None:
    if answer.intent is None or answer.intent.name == FALLBACK:
        return None
    return answer.intent.name

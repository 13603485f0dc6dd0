"""Turn the user's examples into questions and answers for a prompt."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tachy import Nlu
from tachy_llm.chats import PROMPTS, Turn, answer, question
from tachy_llm.masking import masked_words
from tachy_llm.shortlist import Shortlist
from tachy_llm.slots import kind_of
from tachy_toolkit.labelled.examples import Example


class Demonstration(NamedTuple):
    message: str
    requests: list[dict[str, Any]]
    likeness: float

    def turns(self) -> list[Turn]:
        return [question({"message": self.message}), answer({"requests": self.requests})]


def demonstrations(
    examples: Iterable[tuple[Example, float]], shortlist: Shortlist, nlu: Nlu, *, shows_split: bool
) -> Iterator[Demonstration]:
    """Examples hold one request each, which would teach the LLM never to split. So two may also be shown joined."""
    shown = []
    for example, likeness in examples:
        shown.append(_demonstration(example, likeness, shortlist, nlu))
        yield shown[-1]
        if shows_split and len(shown) == 2:
            yield _joined(*shown)


def _demonstration(example: Example, likeness: float, shortlist: Shortlist, nlu: Nlu) -> Demonstration:
    """It is masked like a message, since examples are often taken from real ones."""
    (masked,) = nlu.prepare([example.text])
    slots = [
        {"name": kind_of(slot).name, "text": masked_words(masked, slot.start, slot.end)}
        for slot in example.slots
        if kind_of(slot) in shortlist.intents[example.intent]
    ]
    return Demonstration(masked.text, [{"text": masked.text, "intent": example.intent, "slots": slots}], likeness)


def _joined(first: Demonstration, second: Demonstration) -> Demonstration:
    message = first.message.rstrip(".") + PROMPTS["review"]["connective"] + second.message
    return Demonstration(message, first.requests + second.requests, min(first.likeness, second.likeness))

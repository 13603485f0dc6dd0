"""Build one message's prompt: the instructions, the demonstrations and the message, and the answer's schema."""

from collections.abc import Iterable

from tachy_llm.chats import PROMPTS, TEXT, Chat, Schema, instructions, one_of, question, record, tokens_in
from tachy_llm.demonstrations import Demonstration
from tachy_llm.errors import NoAnswerError
from tachy_llm.masking import Masked
from tachy_llm.settings import LlmSettings
from tachy_llm.shortlist import Shortlist
from tachy_split.plan import MOST_QUERIES

MOST_SLOTS = 12  # in one request
MOST_MISFITS = 3  # demonstrations that are too long for what is left, after which the prompt counts as full
ANSWER_FRAME = 200  # tokens for an answer's keys and names
ANSWER_GROWTH = 3  # and this many times the message's, for its words, its copies and its slots
_WORDING: dict[str, str] = PROMPTS["review"]


def chat_for(masked: Masked, shortlist: Shortlist, offered: Iterable[Demonstration], settings: LlmSettings) -> Chat:
    """`offered` has the most useful demonstration first."""
    opening = instructions(_instructions(shortlist, settings))
    closing = question(masked.shown())
    room = settings.prompt_tokens - tokens_in([opening, closing])
    if room < 0:
        raise NoAnswerError("skipped", "the message does not fit `prompt_tokens`")
    chosen = _fitting(offered, room)
    chosen.sort(key=lambda demonstration: demonstration.likeness)  # an LLM leans most on what it read last
    shown = [turn for demonstration in chosen for turn in demonstration.turns()]
    answer_tokens = ANSWER_FRAME + ANSWER_GROWTH * tokens_in([closing])
    return Chat([opening, *shown, closing], _schema(shortlist), answer_tokens)


def _fitting(offered: Iterable[Demonstration], room: int) -> list[Demonstration]:
    chosen = []
    misfits = 0
    for demonstration in offered:
        tokens = tokens_in(demonstration.turns())
        if tokens <= room:
            chosen.append(demonstration)
            room -= tokens
            continue
        misfits += 1
        if misfits == MOST_MISFITS:
            break
    return chosen


def _instructions(shortlist: Shortlist, settings: LlmSettings) -> str:
    """What is the same for every message comes first, so that a server can keep its work on that."""
    text = _WORDING["task"]
    if settings.recover:
        text += _WORDING["copying"]
    text += _WORDING["intents" if shortlist.intents else "no_intents"]
    for name, kinds in shortlist.intents.items():
        text += f"- {name}"
        if name in settings.descriptions:
            text += f": {settings.descriptions[name]}"
        if kinds:
            text += f" (slots: {', '.join(kind.name for kind in kinds)})"
        text += "\n"
    return text


def _schema(shortlist: Shortlist) -> Schema:
    request = {"text": TEXT}
    if shortlist.intents:
        slot = record({"name": one_of(shortlist.slots) if shortlist.slots else TEXT, "text": TEXT})
        request["intent"] = {"anyOf": [one_of(shortlist.intents), {"type": "null"}]}
        request["slots"] = {"type": "array", "items": slot, "maxItems": MOST_SLOTS if shortlist.slots else 0}
    return record({"requests": {"type": "array", "items": record(request), "minItems": 1, "maxItems": MOST_QUERIES}})

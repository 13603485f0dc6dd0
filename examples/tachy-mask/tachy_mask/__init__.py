"""Hide phone, citizen ID and card numbers from the NLU, and put them back in its slots and the bot's replies."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tachy import Edit, Message, Query, Reply, Span, Understanding, hookimpl

api_version = 1
required = True  # if this plugin fails, nothing is sent
priority = 10
waits = False  # it only computes, so the proxy need not give it a thread

# Nine digits or more, however they are grouped. Hiding an order number costs less than leaking a card.
_NUMBER = re.compile(r"(?:\(\+?|\+)?\d(?:[\s.\-–_()\u200b]{0,3}\d){8,}")
_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})*\.000")
_DATES = re.compile(r"\d\d?[.-]\d\d?[.-](?:19|20)\d\d(?:\W+\d\d?(?:[.-]\d\d?[.-](?:19|20)\d\d)?)?")
_PHONE = re.compile(r"(?:840?|0)(?:[35789]\d{8}|2\d{9})")
_SHORTEST_CARD = 13  # digits
_MOST_KEPT = 250  # numbers in a conversation; more than one message can hold
_HIDDEN = "mask.hidden"
_COUNT = "mask.count"


@dataclass(frozen=True)
class Settings:
    """The stand-ins look like the real thing, so that the NLU still finds the slot."""

    phone: str = "0900000000"
    citizen_id: str = "001000000000"
    card: str = "9704000000000000"

    def __post_init__(self) -> None:
        if not all(text[-2:].isdigit() for text in (self.phone, self.citizen_id, self.card)):
            raise ValueError("a stand-in must end in two digits, which number it")


def _is_personal(number: str) -> bool:
    return not (_AMOUNT.fullmatch(number) or _DATES.fullmatch(number))


def _model_for(number: str, settings: Settings) -> str:
    """The stand-in of this number's kind."""
    digits = "".join(str(int(char)) for char in number if char.isdecimal())
    if _PHONE.fullmatch(digits):
        return settings.phone
    return settings.citizen_id if len(digits) < _SHORTEST_CARD else settings.card


def _notes(message: Message) -> dict[str, Any]:
    """They are kept in the session if there is one, since a bot may repeat a number many turns later."""
    return message.session.data if message.session else message.state


def _hidden(message: Message) -> dict[str, str]:
    """The real number behind each stand-in, oldest first."""
    hidden: dict[str, str] = _notes(message).get(_HIDDEN, {})
    return hidden


def _hide(number: str, message: Message, settings: Settings) -> str:
    """A number keeps its stand-in, and no stand-in serves two numbers."""
    notes = _notes(message)
    hidden: dict[str, str] = notes.setdefault(_HIDDEN, {})
    for stand_in, real in hidden.items():
        if real == number:
            return stand_in
    notes[_COUNT] = notes.get(_COUNT, 0) + 1
    serial = f"{notes[_COUNT]:02}"
    stand_in = _model_for(number, settings)[: -len(serial)] + serial
    hidden[stand_in] = number
    if len(hidden) > _MOST_KEPT:
        del hidden[next(iter(hidden))]
    return stand_in


def _restored_text(text: str, hidden: dict[str, str]) -> str:
    stand_ins = "|".join(map(re.escape, sorted(hidden, key=len, reverse=True)))
    return re.sub(stand_ins, lambda match: hidden[match[0]], text)


def _each_value(value: Any, change: Callable[[Any], Any]) -> Any:
    """A JSON value, with everything in it changed but for its lists and objects."""
    if isinstance(value, dict):
        return {key: _each_value(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_value(item, change) for item in value]
    return change(value)


@hookimpl
def protect(message: Message) -> list[Span]:
    """So that no number is cut between two queries, each part too short to be noticed."""
    return [span for span in message.find(_NUMBER) if _is_personal(message.text[span.start : span.end])]


@hookimpl
def prepare(query: Query, settings: Settings) -> list[Edit]:
    def stand_in(match: re.Match[str]) -> str:
        return _hide(match[0], query.message, settings) if _is_personal(match[0]) else match[0]

    return query.replace(_NUMBER, stand_in, protected=True)


@hookimpl
def amend(query: Query) -> Understanding:
    """A slot's text is the real one already. This restores the values that the NLU made from a stand-in."""
    hidden = {stand_in: real for stand_in, real in _hidden(query.message).items() if real in query.text}

    def restored(value: Any) -> Any:
        text = str(value)
        for stand_in, real in hidden.items():
            if stand_in in text:
                return _restored_text(text, hidden)
            # An NLU may have turned it into a number, or given it a country code.
            if text.removesuffix(".0").endswith(stand_in.lstrip("0")):
                return real
        return value

    slots = [slot._replace(value=_each_value(slot.value, restored)) for slot in query.understanding.slots]
    return query.understanding._replace(slots=slots)


@hookimpl
def reply(replies: list[Reply], message: Message) -> list[Reply]:
    """Put the real numbers back in the bot's texts, buttons and custom payloads."""
    hidden = _hidden(message)
    if not hidden:
        return replies

    def restored(value: Any) -> Any:
        return _restored_text(value, hidden) if isinstance(value, str) else value

    for answer in replies:
        for said in answer.messages:
            for key in said.keys() - {"recipient_id"}:
                said[key] = _each_value(said[key], restored)
    return replies

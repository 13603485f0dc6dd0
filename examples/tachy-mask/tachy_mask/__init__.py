"""Hide phone, citizen ID and card numbers from the NLU, and put them back in its slots."""

import re
from dataclasses import dataclass
from typing import Any

from tachy import Edit, Message, Query, Span, Understanding, hookimpl

api_version = 1
required = True  # if this plugin fails, nothing is sent
priority = 10

# Nine digits or more, however they are grouped. Hiding an order number costs less than leaking a card.
_NUMBER = re.compile(r"(?:\(\+?|\+)?\d(?:[\s.\-–_()\u200b]{0,3}\d){8,}")
_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})*\.000")
_DATES = re.compile(r"\d\d?[.-]\d\d?[.-](?:19|20)\d\d(?:\W+\d\d?(?:[.-]\d\d?[.-](?:19|20)\d\d)?)?")
_PHONE = re.compile(r"(?:840?|0)(?:[35789]\d{8}|2\d{9})")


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


@hookimpl
def protect(message: Message) -> list[Span]:
    """So that no number is cut between two queries, each part too short to be noticed."""
    return [span for span in message.find(_NUMBER) if _is_personal(message.text[slice(*span)])]


@hookimpl
def prepare(query: Query, settings: Settings) -> list[Edit]:
    hidden: dict[str, str] = query.state.setdefault(__name__, {})

    def stand_in(match: re.Match[str]) -> str:
        if not _is_personal(match[0]):
            return match[0]
        digits = "".join(str(int(char)) for char in match[0] if char.isdecimal())
        model = (
            settings.phone if _PHONE.fullmatch(digits) else settings.citizen_id if len(digits) < 13 else settings.card
        )
        hidden[fake := f"{model[:-2]}{len(hidden) + 1:02}"] = match[0]
        return fake

    return query.replace(_NUMBER, stand_in, protected=True)


@hookimpl
def amend(query: Query) -> Understanding:
    """A slot's text is the real one already. This restores the values that the NLU made from a stand-in."""
    hidden: dict[str, str] = query.state[__name__]

    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restored(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(restored, value))
        # An NLU may have turned it into a number, or given it a country code.
        for fake, real in hidden.items():
            if fake in str(value):
                return restored_text(str(value))
            if str(value).removesuffix(".0").endswith(fake.lstrip("0")):
                return real
        return value

    def restored_text(text: str) -> str:
        return re.sub("|".join(map(re.escape, hidden)), lambda match: hidden[match[0]], text)

    slots = [slot._replace(value=restored(slot.value)) for slot in query.understanding.slots]
    return query.understanding._replace(slots=slots)

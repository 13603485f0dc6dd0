"""Give slots that hold a Vietnamese amount, date or time a value that a program can use."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from tachy import Query, Slot, Understanding, hookimpl
from tachy_resolve.amounts import read_amount
from tachy_resolve.moments import read_moment

api_version = 1
after = "mask"
waits = False  # it only computes, so the proxy need not give it a thread


@dataclass(frozen=True)
class Settings:
    """The patterns say which entities are resolved, since `Mai` and `Năm` are also names."""

    amounts: str = "amount|money|price|cost|budget|quantity|count"
    moments: str = "date|time|datetime|day|timeofday"
    zone: str = "Asia/Ho_Chi_Minh"
    now: datetime | None = None


@hookimpl
def setup(settings: Settings) -> None:
    """Bad settings stop start-up."""
    ZoneInfo(settings.zone)
    re.compile(f"{settings.amounts}|{settings.moments}")


@hookimpl
def amend(query: Query, settings: Settings) -> Understanding:
    slots = []
    for slot in query.understanding.slots:
        if slot.value is None:
            slot = slot._replace(value=_value_of(slot, query, settings))
        slots.append(slot)
    return query.understanding._replace(slots=slots)


def _value_of(slot: Slot, query: Query, settings: Settings) -> object:
    own_words = _words(query, slot.start, slot.end)
    if _is_kind(slot, settings.amounts):
        return read_amount(own_words)
    if not _is_kind(slot, settings.moments):
        return None
    now = _now(settings)
    return read_moment(_with_neighbours(slot, query, settings), now) or read_moment(own_words, now)


def _with_neighbours(slot: Slot, query: Query, settings: Settings) -> str:
    """The words of a run of date and time slots. An NLU may cut `7h tối mai` in two, and `7h` alone would be wrong."""
    moments = [other for other in query.understanding.slots if _is_kind(other, settings.moments)]
    moments.sort(key=lambda other: other.start)
    start = slot.start
    end = slot.end
    for other in [*moments, *reversed(moments)]:
        between = _words(query, min(end, other.end), max(start, other.start))
        if not between:
            start = min(start, other.start)
            end = max(end, other.end)
    return _words(query, start, end)


def _is_kind(slot: Slot, pattern: str) -> bool:
    return bool(re.search(f"(?<![a-z])(?:{pattern})(?![a-z])", slot.entity.lower()))


def _words(query: Query, start: int, end: int) -> str:
    text = unicodedata.normalize("NFC", query.text[start:end])
    return " ".join(text.lower().split())


def _now(settings: Settings) -> datetime:
    zone = ZoneInfo(settings.zone)
    now = settings.now or datetime.now(zone)
    return now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)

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
    zone = ZoneInfo(settings.zone)
    now = settings.now or datetime.now(zone)
    now = now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    slots = query.understanding.slots

    def is_kind(slot: Slot, pattern: str) -> bool:
        return bool(re.search(f"(?<![a-z])(?:{pattern})(?![a-z])", slot.entity.lower()))

    def words(start: int, end: int) -> str:
        return " ".join(unicodedata.normalize("NFC", query.text[start:end]).lower().split())

    def value_of(slot: Slot) -> object:
        if is_kind(slot, settings.amounts):
            return read_amount(words(slot.start, slot.end))
        if not is_kind(slot, settings.moments):
            return None
        # An NLU may cut `7h tối mai` in two, and `7h` alone would be wrong.
        start, end = slot.start, slot.end
        for other in [*sorted(slots, key=lambda one: one.start), *sorted(slots, key=lambda one: -one.start)]:
            if is_kind(other, settings.moments) and not words(min(end, other.end), max(start, other.start)):
                start, end = min(start, other.start), max(end, other.end)
        return read_moment(words(start, end), now) or read_moment(words(slot.start, slot.end), now)

    resolved = [slot._replace(value=value_of(slot)) if slot.value is None else slot for slot in slots]
    return query.understanding._replace(slots=resolved)

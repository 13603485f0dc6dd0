"""Dates and times: `7h tối mai`, `thứ sáu tuần sau`, `2/9`."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

from tachy_resolve.amounts import WORDS, read_amount

_WORD = "|".join([*WORDS["digits"], WORDS["ten"], WORDS["tens"]])
_NUMBER = rf"(?:\d{{1,2}}|(?:{_WORD})(?: (?:{_WORD})){{0,2}}\b)"
_CLOCK = re.compile(r"\b" + WORDS["patterns"]["clock"].format(number=_NUMBER))
_DATE = re.compile(r"\b" + WORDS["patterns"]["date"].format(number=_NUMBER))


class _Phrase:
    """Text from which each understood part is taken out."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.search(self.rest)
        self.rest = pattern.sub("|", self.rest, 1)
        return match

    def take_one(self, table: Mapping[str, int]) -> int | None:
        match = self.take(re.compile(rf"\b(?:{'|'.join(table)})\b"))
        return table[match[0]] if match else None


def read_moment(text: str, now: datetime) -> str | None:
    """An ISO 8601 date, time, or both. None unless all of the text is understood."""
    phrase = _Phrase(text)
    try:
        weekday = phrase.take_one(WORDS["weekdays"])
        week = phrase.take_one(WORDS["weeks"])
        clock = phrase.take(_CLOCK)
        day = _day(phrase, weekday, week, now.date())
        period = phrase.take_one(WORDS["periods"])
        if set(re.findall(r"\w+", phrase.rest)) - set(WORDS["date_words"]):
            return None
        if not clock:
            return day.isoformat() if day else None
        midnight = datetime.combine(day or now.date(), time(), now.tzinfo)
        moment = midnight + _since_midnight(clock, period)
    except ValueError:
        return None
    return moment.isoformat(timespec="minutes") if day else f"{moment:%H:%M}"


def _whole(text: str) -> int:
    return int(str(read_amount(text)))


def _day(phrase: _Phrase, weekday: int | None, week: int | None, today: date) -> date | None:
    """A date or weekday that says no more is the next such one, today included."""
    written = phrase.take(_DATE)
    offset = phrase.take_one(WORDS["days"])
    if written:
        return _written_day(written, today)
    if weekday is not None:
        ahead = weekday - today.weekday()
        if week is None:
            return today + timedelta(days=ahead % 7)
        return today + timedelta(days=ahead, weeks=week)
    if week is not None:
        raise ValueError("a week is not a day")
    return None if offset is None else today + timedelta(offset)


def _written_day(written: re.Match[str], today: date) -> date:
    year = int(written["year"] or today.year)
    day = date(year, _whole(written["month"]), _whole(written["day"]))
    if day < today and not written["year"]:
        return day.replace(year=year + 1)
    return day


def _since_midnight(clock: re.Match[str], period: int | None) -> timedelta:
    """One o'clock tonight is tomorrow."""
    hour = _whole(clock["hour"])
    said_minutes = clock["minute"] or "0"
    minutes = 30 if said_minutes in WORDS["half"] else _whole(said_minutes)
    if hour > 24 or minutes > 59:
        raise ValueError("not a time of day")
    if period is not None and hour <= 12:
        hour = period + (hour - period) % 12
    return timedelta(hours=hour, minutes=-minutes if clock["before"] else minutes)

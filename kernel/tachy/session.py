"""One customer's conversation."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from tachy.errors import UsageError, WrongTypeError
from tachy.limits import MAX_CONTEXT_TURNS, MAX_PARSE_LENGTH, MAX_SESSION_DATA

_FORMAT = 1


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    max_turns: int = MAX_CONTEXT_TURNS
    turns: list[str] = []
    data: dict[str, Any] = {}


class Session:
    """Give the same one to `parse` for each of a customer's messages, one message at a time.

    `turns` holds the latest `max_turns` messages, corrected and oldest first; they are the next message's context.
    `data` holds JSON values, each under a key of a plugin's choice.
    """

    def __init__(self, max_turns: int = MAX_CONTEXT_TURNS) -> None:
        if not 0 <= max_turns <= MAX_CONTEXT_TURNS:
            raise UsageError(f"`max_turns` must be from 0 to {MAX_CONTEXT_TURNS}")
        self.max_turns = max_turns
        self.turns: list[str] = []
        self.data: dict[str, Any] = {}

    def add_turn(self, text: str) -> None:
        """Remember a message, unless it is blank or too long to be read as context."""
        if text.strip() and len(text) <= MAX_PARSE_LENGTH:
            self.turns.append(text)
        surplus = len(self.turns) - self.max_turns
        if surplus > 0:
            del self.turns[:surplus]

    def to_dict(self) -> dict[str, Any]:
        """A copy, as plain JSON values."""
        data = json.loads(_as_json(self.data))
        return {"format": _FORMAT, "max_turns": self.max_turns, "turns": list(self.turns), "data": data}

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> "Session":
        """Read what `to_dict` gave."""
        try:
            stored = msgspec.convert(content, _Stored)
        except msgspec.ValidationError as error:
            raise UsageError(f"this is not a session that this tachy can read: {error}") from error
        session = cls(stored.max_turns)
        for text in stored.turns:
            session.add_turn(text)
        session.data = json.loads(_as_json(stored.data))
        return session

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Session) and vars(self) == vars(other)


class Checkpoint:
    """A session as it was before a message, to go back to if that message must leave no mark."""

    def __init__(self, session: Session) -> None:
        if not isinstance(session, Session):
            raise WrongTypeError(f"session must be a Session, not {type(session).__name__}; see Session.from_dict")
        self.session = session
        self._turns = list(session.turns)
        self._data = _as_json(session.data)
        self._last_good_data = self._data

    def restore(self) -> None:
        self.session.turns = list(self._turns)
        self.session.data = json.loads(self._data)

    def settle(self) -> None:
        """Make the data what it would be after storing. If it cannot be stored, undo the change and raise."""
        try:
            self._last_good_data = _as_json(self.session.data)
        finally:
            self.session.data = json.loads(self._last_good_data)


def _as_json(data: dict[str, Any]) -> str:
    try:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"a session's data must be JSON: {error}") from error
    if len(text) > MAX_SESSION_DATA:
        raise UsageError(f"a session's data has {len(text):,} characters, where the limit is {MAX_SESSION_DATA:,}")
    return text

"""Find the platform's id for a message. Rasa's channels drop it, and tachy needs it to run a repeat only once."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_PLACES = [
    ("entry", 0, "messaging", 0, "message", "mid"),  # Messenger
    ("entry", 0, "messaging", 0, "postback", "mid"),
    ("message", "msg_id"),  # Zalo
    ("update_id",),  # Telegram
    ("event_id",),  # Slack
    ("message_id",),
    ("metadata", "message_id"),
]
_MADE_UP_BY_RASA = re.compile(r"[0-9a-f]{32}")


@dataclass
class _Post:
    body: bytes
    messages: int = 0  # a custom channel may take several from one


_post: ContextVar[_Post | None] = ContextVar("post", default=None)


def note_request(request: Any) -> None:
    """Sanic middleware. It runs in the same task as the channel's handler."""
    _post.set(_Post(request.body))


def forget_request(request: Any, response: Any) -> None:
    """That task goes on to the connection's next request."""
    _post.set(None)


def message_id(message: Any) -> str | None:
    post = _post.get() or _Post(b"")
    post.messages += 1
    own = str(message.message_id)
    if not _MADE_UP_BY_RASA.fullmatch(own) or own.encode() in post.body:
        return own  # a custom channel has set it
    sources = [{"metadata": message.metadata}]
    with suppress(ValueError, RecursionError):
        sources.insert(0, json.loads(post.body))
    for source in sources:
        for place in _PLACES:
            found = _value_at(source, place)
            if found not in (None, ""):
                return f"{found} {post.messages}"
    return None


def _value_at(value: Any, place: tuple[Any, ...]) -> Any:
    try:
        for key in place:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value

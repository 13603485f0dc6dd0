"""The `[serve]` table."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tachy import MAX_CONTEXT_TURNS

_SHORTEST_PAYLOAD = 32  # bytes; room for the mark of a held request and a key


@dataclass(frozen=True)
class ButtonLimits:
    """What a channel allows. None is no limit."""

    buttons: int | None = None  # in one message
    title: int | None = None  # characters
    payload: int | None = None  # bytes

    def __post_init__(self) -> None:
        if any(limit is not None and limit < 1 for limit in (self.buttons, self.title)):
            raise ValueError("`buttons` and `title` must be above 0")
        if self.payload is not None and self.payload < _SHORTEST_PAYLOAD:
            raise ValueError(f"`payload` must be {_SHORTEST_PAYLOAD} or more")


@dataclass(frozen=True)
class ServeSettings:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    redis: str | None = None
    token_env: str = "TACHY_TOKEN"
    shadow: bool = False
    shadow_log: Path | None = None
    webhook: bool = True  # when off, that route passes through like any other
    join_intents: bool = False
    context_turns: int = 0
    context_seconds: int = 900
    repeat_seconds: int = 36 * 3600  # for which a message id is known again; Meta retries that long
    max_senders: int = 10_000
    max_body: int = 1 << 20
    plugin_seconds: float = 5.0  # for one call to a hook, unless its plugin has a `time_limit`
    held_text: str = "Bạn còn yêu cầu khác. Xong bước trên, bạn bấm nút để tiếp tục nhé."
    busy_text: str = "Bạn trả lời câu hỏi ở trên trước, rồi bấm lại nút này nhé."
    forgotten_text: str = "Nút này đã hết hạn. Bạn nhắn lại yêu cầu giúp mình nhé."
    channels: dict[str, ButtonLimits] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("workers", "context_seconds", "repeat_seconds", "max_senders", "max_body", "plugin_seconds"):
            if not getattr(self, name) > 0:
                raise ValueError(f"`{name}` must be above 0")
        if not 0 <= self.context_turns <= MAX_CONTEXT_TURNS:
            raise ValueError(f"`context_turns` must be from 0 to {MAX_CONTEXT_TURNS}")
        if not 0 <= self.port <= 65535:
            raise ValueError("`port` must be from 0 to 65535")
        if self.redis and not self.redis.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("`redis` must be like redis://127.0.0.1:6379/0")

    @property
    def token(self) -> str | None:
        return os.environ.get(self.token_env, "").strip() or None

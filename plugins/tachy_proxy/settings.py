"""The `[serve]` table."""

import os
from dataclasses import dataclass
from pathlib import Path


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
    max_senders: int = 10_000
    max_body: int = 1 << 20
    plugin_seconds: float = 5.0  # for one call to a hook, unless its plugin has a `time_limit`
    held_text: str = "Bạn còn yêu cầu khác. Xong bước trên, bạn bấm nút để tiếp tục nhé."
    busy_text: str = "Bạn trả lời câu hỏi ở trên trước, rồi bấm lại nút này nhé."

    def __post_init__(self) -> None:
        if min(self.workers, self.context_seconds, self.max_senders, self.max_body) < 1:
            raise ValueError("`workers`, `context_seconds`, `max_senders` and `max_body` must be above 0")
        if not self.plugin_seconds > 0:
            raise ValueError("`plugin_seconds` must be above 0")
        if not 0 <= self.context_turns <= 20 or not 0 <= self.port <= 65535:
            raise ValueError("`context_turns` must be from 0 to 20, and `port` from 0 to 65535")
        if self.redis and not self.redis.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("`redis` must be like redis://127.0.0.1:6379/0")

    @property
    def token(self) -> str | None:
        return os.environ.get(self.token_env, "").strip() or None

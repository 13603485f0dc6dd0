"""The `tachy` key under a channel in credentials.yml."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Settings:
    url: str = field(default_factory=lambda: os.environ.get("TACHY_URL") or "http://127.0.0.1:8000")
    token: str = field(default_factory=lambda: os.environ.get("TACHY_TOKEN", "").strip())
    wraps: str = ""  # a custom channel, as `module.Class`
    timeout: float = 2.0  # seconds of silence after which tachy counts as down
    required: bool = False  # while tachy is down, send the bot nothing
    down_text: str = "Mình chưa xử lý được yêu cầu này. Lát nữa bạn nhắn lại giúp mình nhé."

    @classmethod
    def read(cls, table: Any) -> Settings:
        table = table or {}
        valid = [entry.name for entry in fields(cls)]
        if not isinstance(table, dict) or not set(table) <= set(valid):
            raise ValueError(f"`tachy` in credentials.yml takes only these settings: {', '.join(valid)}")
        settings = cls(**table)
        if not str(settings.url).startswith(("http://", "https://")):
            raise ValueError("tachy's `url` must be like http://127.0.0.1:8000")
        if not isinstance(settings.timeout, (int, float)) or settings.timeout < 1:
            raise ValueError("tachy's `timeout` must be a number of seconds, 1 or more")
        if not isinstance(settings.required, bool):
            raise ValueError("tachy's `required` must be true or false")
        return settings

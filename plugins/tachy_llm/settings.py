"""The `[llm]` and `[llm_replies]` tables."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class LlmSettings:
    """docs/llm.md explains each of them."""

    url: str = ""
    model: str = ""
    key_env: str = "TACHY_LLM_KEY"  # the variable that holds the API key, which stays out of files
    extra_fields: dict[str, Any] = field(default_factory=dict)
    omitted_fields: tuple[str, ...] = ()

    sure_intent: float = 0.7
    sure_split: float = 0.8
    recover: bool = True

    examples: Path | None = None
    show_examples: bool = True
    descriptions: dict[str, str] = field(default_factory=dict)
    max_intents: int = 8
    prompt_tokens: int = 2000

    timeout: float = 3.0
    calls_per_minute: int = 60
    calls_at_once: int = 8  # as many as the kernel starts for a batch, so that none of these is skipped
    cache_size: int = 1000

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("`url` must be the server's base address, like http://127.0.0.1:8080/v1")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError(f"`url` cannot hold credentials or a query; put the key in {self.key_env}")
        if not self.model:
            raise ValueError("`model` must name one of the server's models")
        for name in ("sure_intent", "sure_split"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"`{name}` must be between 0 and 1")
        for name in ("max_intents", "prompt_tokens", "timeout", "calls_per_minute", "calls_at_once"):
            if not 0 < getattr(self, name) < float("inf"):
                raise ValueError(f"`{name}` must be a number above 0")
        if self.cache_size < 0:
            raise ValueError("`cache_size` cannot be negative")
        if "messages" in [*self.extra_fields, *self.omitted_fields] or self.extra_fields.get("stream"):
            raise ValueError("a request's `messages` and `stream` cannot be changed")

    @property
    def endpoint(self) -> str:
        return self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"

    @property
    def key(self) -> str | None:
        return os.environ.get(self.key_env, "").strip() or None


@dataclass(frozen=True)
class WordingSettings:
    style: str = ""  # how the bot speaks, in the owner's words

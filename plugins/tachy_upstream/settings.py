"""The `[upstream]` table."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from tachy import ConfigError, TachyError
from tachy_upstream.mappings import ChatMapping, NluMapping, preset_table, read_mapping


class UpstreamError(TachyError):
    """The upstream gave no usable answer. The message holds no token and no text of the user's."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status  # what a gateway would answer


@dataclass(frozen=True)
class UpstreamSettings:
    url: str | None = None
    preset: Literal["rasa", "fpt", "wit", "dialogflow", "custom"] = "rasa"
    # Secrets stay out of files, so these name the variables that hold them.
    token_env: str = "TACHY_UPSTREAM_TOKEN"
    jwt_secret_env: str = "TACHY_UPSTREAM_JWT_SECRET"
    jwt_method: str = "HS256"
    service_account: Path | None = None  # Google's key file
    timeout: float = 10.0  # for a question, which changes nothing
    turn_timeout: float = 3600.0  # for a turn; Rasa gives it as long, and cancels it if we hang up
    mapping: dict[str, Any] = field(default_factory=dict)
    chat: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.url is not None:
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("`url` must be like http://127.0.0.1:5005")
            if parts.username or parts.password or parts.query or parts.fragment:
                raise ValueError(f"`url` cannot hold credentials or a query; put the token in {self.token_env}")
        if not (self.timeout > 0 and self.turn_timeout > 0):
            raise ValueError("`timeout` and `turn_timeout` must be above 0")
        if self.chat and self.is_rasa:
            raise ValueError('`chat` describes a bot other than Rasa; set preset = "custom"')

    @property
    def is_rasa(self) -> bool:
        return self.preset == "rasa"

    @property
    def token(self) -> str | None:
        return os.environ.get(self.token_env, "").strip() or None

    @property
    def jwt_secret(self) -> str | None:
        return os.environ.get(self.jwt_secret_env) or None

    def nlu_mapping(self) -> NluMapping | None:
        """The preset, with the user's `mapping` over it. None for a bot that only takes turns."""
        table = preset_table(self.preset, "mapping") | self.mapping
        if not table and self.chat_mapping():
            return None
        return read_mapping(NluMapping, "mapping", table)

    def chat_mapping(self) -> ChatMapping | None:
        """The preset, with the user's `chat` over it. None for Rasa, and for an NLU that holds no conversation."""
        table = preset_table(self.preset, "chat") | self.chat
        if not table:
            return None
        mapping = read_mapping(ChatMapping, "chat", table)
        if mapping.waiting is None:
            raise ConfigError(
                "[upstream.chat] needs `waiting`, which tells that the bot has asked a question; "
                "write `waiting = []` if it never does"
            )
        if mapping.waiting_seconds < 1:
            raise ConfigError("[upstream.chat] `waiting_seconds` must be above 0")
        return mapping

"""The `[upstream]` table."""

import os
import tomllib
from dataclasses import dataclass, field, fields
from importlib.resources import files
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from tachy import ConfigError, TachyError


class UpstreamError(TachyError):
    """The upstream gave no usable answer. The message holds no token and no text of the user's."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status  # what a gateway would answer


@dataclass(frozen=True)
class Mapping:
    """`{text}` and `{token}` are filled in. An entry with `{token}` is left out when there is none."""

    method: Literal["GET", "POST"] = "POST"
    path: str = ""
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] | None = None
    max_length: int | None = None
    has_side_effects: bool = True  # a question is billed, logged or acted on, so reviews should not ask freely
    status: str = ""  # of a code in the reply, which must be 200
    intent: str = "intent"  # a name, an object, or a list of objects
    ranking: str = ""
    intent_name: str = "name"
    intent_confidence: str = "confidence"
    no_intent: tuple[str, ...] = ()
    entities: str = "entities"  # a list of objects, or an object of such lists
    entity_name: str = "entity"
    entity_start: str = "start"
    entity_end: str = "end"
    entity_text: str = ""
    entity_value: str = "value"
    entity_role: str = "role"


@dataclass(frozen=True)
class UpstreamSettings:
    url: str | None = None
    preset: Literal["rasa", "fpt", "wit", "custom"] = "rasa"
    token_env: str = "TACHY_UPSTREAM_TOKEN"  # the variable that holds the token, which stays out of files
    timeout: float = 10.0
    mapping: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.url is not None:
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("`url` must be like http://127.0.0.1:5005")
            if parts.username or parts.password or parts.query or parts.fragment:
                raise ValueError(f"`url` cannot hold credentials or a query; put the token in {self.token_env}")
        if self.timeout <= 0:
            raise ValueError("`timeout` must be above 0")

    @property
    def token(self) -> str | None:
        return os.environ.get(self.token_env, "").strip() or None

    def full_mapping(self) -> Mapping:
        """The preset, with the user's `mapping` over it."""
        presets = tomllib.loads(files(__package__).joinpath("presets.toml").read_text(encoding="utf-8"))
        valid = sorted(entry.name for entry in fields(Mapping))
        for key in self.mapping.keys() - valid:
            raise ConfigError(f"unknown [upstream.mapping] setting {key!r}; valid ones: {', '.join(valid)}")
        try:
            mapping = msgspec.convert(presets[self.preset] | self.mapping, Mapping)
        except msgspec.ValidationError as error:
            raise ConfigError(f"bad [upstream.mapping] setting: {error}") from error
        if "{text}" not in f"{mapping.query}{mapping.body}":
            raise ConfigError("[upstream.mapping] must put {text} in `query` or `body`")
        return mapping

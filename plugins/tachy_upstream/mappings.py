"""How to talk to a service: `[upstream.mapping]` for its NLU, and `[upstream.chat]` for its conversations."""

import tomllib
from dataclasses import dataclass, field, fields
from importlib.resources import files
from typing import Any, Literal, TypeVar

import msgspec

from tachy import ConfigError

Paths = str | tuple[str, ...]  # of several paths, the first that leads to something is used
Condition = dict[str, Any]


@dataclass(frozen=True)
class RequestMapping:
    """A request, with placeholders such as `{text}` and `{token}`."""

    method: Literal["GET", "POST", "PUT"] = "POST"
    path: str = ""
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] | None = None  # sent as JSON
    form: dict[str, str] | None = None  # sent as a web form
    status: str = ""  # the path of a code in the reply, which must be 200


@dataclass(frozen=True)
class NluMapping(RequestMapping):
    max_length: int | None = None
    has_side_effects: bool = True  # a question is billed, logged or acted on, so reviews should not ask freely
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
    entity_parts: tuple[str, ...] = ()  # the keys that make up the value of an entity that has none
    entity_role: str = "role"


@dataclass(frozen=True)
class ChatMapping(RequestMapping):
    replies: Paths = ""  # a string, an object, or a list of them
    reply_text: Paths = "text"
    reply_image: Paths = "image"
    reply_buttons: Paths = "buttons"
    button_title: Paths = "title"
    button_payload: Paths = "payload"
    keep_whole: tuple[Condition, ...] = ()  # a reply that meets one is handed on under `custom`
    waiting: tuple[Condition, ...] | None = None  # an answer that meets one leaves the bot waiting
    waiting_seconds: int = 3600  # after so long a silence, the bot has forgotten its question


Mapping = TypeVar("Mapping", bound=RequestMapping)


def preset_table(preset: str, name: str) -> dict[str, Any]:
    """A preset's `mapping` or `chat`, which is empty if it has none."""
    presets = tomllib.loads(files(__package__).joinpath("presets.toml").read_text(encoding="utf-8"))
    return dict(presets.get(preset, {}).get(name, {}))


def read_mapping(shape: type[Mapping], name: str, table: dict[str, Any]) -> Mapping:
    valid = sorted(entry.name for entry in fields(shape))
    for key in table:
        if key not in valid:
            raise ConfigError(f"unknown [upstream.{name}] setting {key!r}; valid ones: {', '.join(valid)}")
    try:
        mapping = msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise ConfigError(f"bad [upstream.{name}] setting: {error}") from error
    if "{text}" not in f"{mapping.query}{mapping.body}{mapping.form}":
        raise ConfigError(f"[upstream.{name}] must put {{text}} in `query`, `body` or `form`")
    if mapping.body is not None and mapping.form is not None:
        raise ConfigError(f"[upstream.{name}] takes `body` or `form`, not both")
    return mapping

"""Put tachy behind a Rasa input channel: in credentials.yml, write `tachy_channel.facebook:` for `facebook:`."""

from __future__ import annotations

from typing import Any

from tachy_channel.relay import Relay
from tachy_channel.settings import Settings


def __getattr__(name: str) -> type:
    """Rasa looks a key of credentials.yml up as a class, and keys must differ, so every name here is one."""
    if name.startswith("_"):
        raise AttributeError(name)

    class Wrapped:
        @classmethod
        def from_credentials(cls, credentials: dict[str, Any] | None) -> Any:
            theirs = dict(credentials or {})
            settings = Settings.read(theirs.pop("tachy", None))
            channel = _channel_class(settings.wraps or name).from_credentials(theirs or None)
            return wrap(channel, settings)

    return Wrapped


def wrap(channel: Any, settings: Settings) -> Any:
    """The same channel, with its routes and its name, but its messages go by way of tachy."""
    own_blueprint = channel.blueprint

    def blueprint(on_new_message: Any) -> Any:
        relay = Relay(settings, channel.name(), on_new_message)
        routes = own_blueprint(relay.on_new_message)
        relay.attach(routes)
        return routes

    channel.blueprint = blueprint
    return channel


def _channel_class(name: str) -> Any:
    from rasa.core.channels import BUILTIN_CHANNELS
    from rasa.shared.utils.common import class_from_module_path

    if name in BUILTIN_CHANNELS:
        return BUILTIN_CHANNELS[name]
    try:
        return class_from_module_path(name)
    except (ImportError, AttributeError) as error:
        # Rasa would report these two as our own name being misspelt.
        raise ValueError(
            f"tachy_channel cannot load the channel {name!r} ({error}). Built in are {', '.join(BUILTIN_CHANNELS)}; "
            "for your own, write `tachy: {wraps: module.Class}` under its key"
        ) from error

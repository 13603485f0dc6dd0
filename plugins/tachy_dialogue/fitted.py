"""The part of a fitted folder that these plugins read."""

from typing import TypeVar

import msgspec

from tachy import Config
from tachy_models import ModelFolder

KIND = "dialogue"
FOLDER = "dialogue"  # within the fitted one
SCHEMA = "schema.json"
POLICY = "policy.json"  # only for a Rasa project with stories or rules
Content = TypeVar("Content")


def read_fitted(config: Config, name: str, shape: type[Content]) -> Content | None:
    """None where the configuration names no fitted folder, or that has no such file."""
    table = config.settings.get("fit")
    fitted = table.get("folder") if isinstance(table, dict) else None
    if fitted is None or not (config.folder / fitted / FOLDER).exists():
        return None
    with ModelFolder(KIND, config.folder / fitted / FOLDER).reading(name) as folder:
        return msgspec.json.decode(folder.read(name), type=shape) if name in folder else None

"""The names in names.toml."""

import tomllib
from importlib.resources import files
from pathlib import PurePath

_NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text(encoding="utf-8"))

TEXT_COLUMNS: tuple[str, ...] = tuple(_NAMES["columns"]["text"])
INTENT_COLUMNS: tuple[str, ...] = tuple(_NAMES["columns"]["intent"])
PROSE_WORDS: tuple[str, ...] = (*TEXT_COLUMNS, *_NAMES["columns"]["prose"])
INSTALLED_FOLDERS: tuple[str, ...] = tuple(_NAMES["folders"]["installed"])
ENVIRONMENT_MARKERS: tuple[str, ...] = tuple(_NAMES["folders"]["markers"])
_NOT_PROSE: tuple[str, ...] = tuple(_NAMES["files"]["not_prose"])


def is_named_as_not_prose(path: PurePath) -> bool:
    if not path.name:
        return False
    name = PurePath(path.parent.name.lower(), path.name.lower().removesuffix(".gz"))
    return any(map(name.match, _NOT_PROSE))

"""The names in names.toml."""

import tomllib
from importlib.resources import files

_NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text(encoding="utf-8"))

TEXT_COLUMNS: tuple[str, ...] = tuple(_NAMES["columns"]["text"])
INTENT_COLUMNS: tuple[str, ...] = tuple(_NAMES["columns"]["intent"])
PROSE_WORDS: tuple[str, ...] = (*TEXT_COLUMNS, *_NAMES["columns"]["prose"])
NOT_PROSE_FILES: tuple[str, ...] = tuple(_NAMES["files"]["not_prose"])
INSTALLED_FOLDERS: tuple[str, ...] = tuple(_NAMES["folders"]["installed"])
ENVIRONMENT_MARKERS: tuple[str, ...] = tuple(_NAMES["folders"]["markers"])

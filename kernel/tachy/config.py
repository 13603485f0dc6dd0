"""`tachy.toml`: which plugins run, and each one's settings."""

import dataclasses
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from tachy.errors import ConfigError

_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){100}""")  # of over 100 parts


def unknown(what: str, name: str, valid: Iterable[str]) -> ConfigError:
    return ConfigError(f"unknown {what} {name!r}; valid ones: {', '.join(sorted(valid)) or 'none'}")


def _parse(text: str) -> dict[str, Any]:
    """Deep nesting is a RecursionError. Dotted keys nest without one, and cost the parser quadratic time."""
    if _DEEP_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text)


def _is_list_of(value: object, *kinds: type) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kinds) for item in value)


def _choices(annotation: Any) -> tuple[Any, ...]:
    """The values of a Literal, or of a list or tuple of one."""
    if get_origin(annotation) in (list, tuple):
        annotation = get_args(annotation)[0]
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _chosen(given: Any, choices: tuple[Any, ...], setting: str) -> Any:
    """A value or list of values, checked against the choices."""
    if isinstance(given, str):
        given = unicodedata.normalize("NFC", given)  # some keyboards type marks apart
    values = given if isinstance(given, list | tuple) else [given]
    for value in values:
        if value not in choices:
            raise unknown(setting, value, map(str, choices))
    return given


@dataclasses.dataclass(frozen=True)
class Config:
    """`plugins` lists exactly the plugins to run, in order; None means all that are installed.

    `settings` holds a table for each plugin's name. `plugin_paths` names plugin files, or folders
    of them. Relative paths start from `folder`. `file` is where it was read from.
    """

    plugins: Sequence[str] | None = None
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    folder: Path = dataclasses.field(default_factory=Path.cwd)
    plugin_paths: Sequence[str | Path] = ()
    file: Path | None = dataclasses.field(default=None, compare=False)

    def __post_init__(self) -> None:
        names = self.plugins
        if not _is_list_of(self.plugin_paths, str, Path):
            raise ConfigError('`plugin_paths` must be a list of files or folders, such as plugin_paths = ["mine.py"]')
        if names is not None:
            if not _is_list_of(names, str):
                raise ConfigError('`plugins` must be a list of names, such as plugins = ["spelling", "split"]')
            for name in names:
                if names.count(name) > 1:
                    raise ConfigError(f"`plugins` names {name!r} twice")

    @classmethod
    def read(cls, path: str | os.PathLike[str] | None) -> "Config":
        """Read a TOML file. None gives the defaults."""
        if path is None:
            return cls()
        try:
            content = _parse(Path(path).read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise ConfigError(f"cannot read {path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise ConfigError(f"{path} is not UTF-8; save it as UTF-8") from error
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"{path} is not valid TOML: {error}") from error
        except RecursionError as error:
            raise ConfigError(f"{path} is nested too deeply") from error
        names = content.pop("plugins", None)
        paths = content.pop("plugin_paths", ())
        file = Path(path).absolute()
        return cls(names, content, file.parent, paths, file)

    def with_settings(self, plugin: str, **values: Any) -> "Config":
        """A copy in which some of a plugin's settings are replaced."""
        table = {**self._table(plugin), **values}
        return dataclasses.replace(self, settings={**self.settings, plugin: table})

    def check_names(self, available: Sequence[str]) -> None:
        for name in self.plugins or ():
            if name not in available:
                raise unknown("plugin", name, available)
        for name in self.settings:
            if name not in available:
                raise unknown("configuration key", name, ["plugins", "plugin_paths", *available])

    def settings_for(self, plugin: str, schema: type | None) -> Any:
        """A plugin's table as an instance of its `Settings` dataclass."""
        table = dict(self._table(plugin))
        valid = [field.name for field in dataclasses.fields(schema)] if schema else []
        for key in table:
            if key not in valid:
                raise unknown(f"[{plugin}] setting", key, valid)
            choices = _choices(get_type_hints(schema)[key])
            if choices:
                table[key] = _chosen(table[key], choices, f"[{plugin}] {key}")
        if schema is None:
            return None
        try:
            return msgspec.convert(table, schema, dec_hook=self._path)
        except msgspec.ValidationError as error:
            cause = str(error).replace("`$.", "`")  # msgspec writes a key as `$.key`
            raise ConfigError(f"bad [{plugin}] setting: {cause}") from error

    def _table(self, plugin: str) -> Mapping[str, Any]:
        table = self.settings.get(plugin, {})
        if not isinstance(table, Mapping):
            raise ConfigError(f"{plugin!r} must be a table of settings, written [{plugin}]")
        return table

    def _path(self, wanted: type, value: Any) -> Path:
        if wanted is not Path or not isinstance(value, str | Path):
            raise TypeError(f"Expected `{wanted.__name__}`, got `{type(value).__name__}`")
        return self.folder / Path(value).expanduser()

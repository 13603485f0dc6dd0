"""Command-line options for plugins' commands."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tachy.config import Config

__all__ = ["config_options", "current_config", "setting_option"]

Command = Callable[..., Any]
# Keys of click's `context.meta`.
_FILE = "tachy.config"
_FOLDERS = "tachy.plugins_dir"
_SETTINGS = "tachy.settings"


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    """A command shares `meta` with its groups, so these options work on either side of its name."""
    if value and parameter.name == "config":
        context.meta[_FILE] = value
    elif value:
        context.meta.setdefault(_FOLDERS, []).extend(folder.absolute() for folder in value)


def remembered_options(command: Command) -> Command:
    option = functools.partial(click.option, expose_value=False, is_eager=True, callback=_remember)
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    folders = option("--plugins-dir", type=folder, multiple=True, metavar="DIR", help="Load its .py files as plugins.")
    file = option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A tachy.toml to read.")
    decorated: Command = file(folders(command))
    return decorated


def current_config(context: click.Context) -> Config:
    """The configuration that the command line asks for."""
    config = Config.read(context.meta.get(_FILE))
    config = dataclasses.replace(config, plugin_paths=[*config.plugin_paths, *context.meta.get(_FOLDERS, ())])
    for flag, plugin, key, value in context.meta.get(_SETTINGS, ()):
        if config.plugins is not None and plugin not in config.plugins:
            raise click.UsageError(f"{flag} needs the {plugin} plugin, which the configuration's `plugins` leaves out")
        config = config.with_settings(plugin, **{key: value})
    return config


def config_options(command: Command) -> Command:
    """Give a command `--config` and `--plugins-dir`, and pass it the resulting Config as `config`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        return command(config=current_config(click.get_current_context()), **arguments)

    return remembered_options(run)


def setting_option(flag: str, plugin: str, key: str, **attributes: Any) -> Callable[[Command], Command]:
    """An option that overrides one setting in the Config of `config_options`. `attributes` go to `click.option`."""

    def remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        if value is not None and value is not False:
            setting = value.absolute() if isinstance(value, Path) else value
            context.meta.setdefault(_SETTINGS, []).append((flag, plugin, key, setting))

    return click.option(flag, expose_value=False, callback=remember, **attributes)

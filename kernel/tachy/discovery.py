"""Where plugins come from: installed entry points, files that the user named, and objects given in code."""

import importlib.util
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from tachy.config import Config
from tachy.errors import ConfigError, PluginLoadError, TachyError
from tachy.hookspecs import PROJECT
from tachy.plugin import Plugin, starting


class Candidate(NamedTuple):
    """A plugin that has not been imported yet. `origin` is its distribution or its file."""

    origin: str
    version: str | None
    fetch: Callable[[], object]
    is_installed: bool = False

    @property
    def is_built_in(self) -> bool:
        return self.origin == PROJECT


def discover(config: Config, objects: Iterable[object] = ()) -> dict[str, list[Candidate]]:
    """The candidates under each name. An object takes the place of any other plugin with its name."""
    found: dict[str, list[Candidate]] = {}
    for entry in entry_points(group=PROJECT):
        origin = entry.dist.name if entry.dist else entry.value
        version = entry.dist.version if entry.dist else None
        found.setdefault(entry.name, []).append(Candidate(origin, version, entry.load, is_installed=True))
    for path in dict.fromkeys(_files(config)):
        found.setdefault(path.stem, []).append(Candidate(str(path), None, partial(_import, path)))
    given: dict[str, list[Candidate]] = {}
    for target in objects:
        candidate = Candidate(f"the given {type(target).__name__}", None, partial(_itself, target))
        given.setdefault(name_of(target), []).append(candidate)
    return dict(sorted((found | given).items()))


def name_of(target: object) -> str:
    name = getattr(target, "name", None)
    return name if isinstance(name, str) else getattr(target, "__name__", type(target).__name__)


def load(name: str, candidates: list[Candidate]) -> Plugin:
    with starting(name):
        if len(candidates) > 1:
            origins = " and ".join(sorted(candidate.origin for candidate in candidates))
            raise TachyError(f"its name is taken by both {origins}; remove or rename one")
        (candidate,) = candidates
        return Plugin(name, candidate.fetch(), is_built_in=candidate.is_built_in)


def contributions(hook: str, config: Config) -> tuple[list[Any], list[PluginLoadError]]:
    """All that the plugins give for a hook that needs no `setup`, and why some plugins gave nothing.

    tachy's own come first, so that no plugin takes a built-in name.
    """
    found = discover(config)
    given: list[Any] = []
    broken = []
    for name in sorted(found, key=lambda name: not found[name][0].is_built_in):
        try:
            plugin = load(name, found[name])
            if hook in plugin.hooks:
                with starting(name):
                    given += plugin.call(hook) or ()
        except PluginLoadError as error:
            broken.append(error)
    return given, broken


def _itself(target: object) -> object:
    return target


def _files(config: Config) -> Iterator[Path]:
    for given in config.plugin_paths:
        path = (config.folder / Path(given).expanduser()).resolve()
        if path.is_dir():
            files = sorted(path.glob("*.py"))
            yield from (file for file in files if not file.name.startswith(("_", ".", "test_", "conftest.")))
        elif path.is_file() and path.suffix == ".py":
            yield path
        else:
            raise ConfigError(f"the plugin path {path} is neither a folder nor a .py file")


def _import(path: Path) -> ModuleType:
    """Run the file under a name of its own, so that it can shadow no real module."""
    name = f"_tachy_file_{zlib.crc32(bytes(path)):x}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module

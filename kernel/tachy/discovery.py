"""Where plugins come from: installed entry points, files that the user named, and objects given in code."""

import importlib.util
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from tachy.config import Config
from tachy.errors import ConfigError, TachyError
from tachy.hookspecs import PROJECT
from tachy.plugin import Plugin, starting


class Source(NamedTuple):
    """A plugin that has not been imported yet. `origin` is its distribution or its file."""

    origin: str
    version: str | None
    fetch: Callable[[], object]
    is_installed: bool = False


def discover(config: Config, objects: Iterable[object] = ()) -> dict[str, list[Source]]:
    """The sources under each name. An object takes the place of any other plugin with its name."""
    found: dict[str, list[Source]] = {}
    for entry in entry_points(group=PROJECT):
        origin, version = (entry.dist.name, entry.dist.version) if entry.dist else (entry.value, None)
        found.setdefault(entry.name, []).append(Source(origin, version, entry.load, is_installed=True))
    for path in dict.fromkeys(_files(config)):
        found.setdefault(path.stem, []).append(Source(str(path), None, partial(_import, path)))
    given: dict[str, list[Source]] = {}
    for target in objects:
        source = Source(f"the given {type(target).__name__}", None, partial(lambda same: same, target))
        given.setdefault(name_of(target), []).append(source)
    return dict(sorted((found | given).items()))


def name_of(target: object) -> str:
    name = getattr(target, "name", None)
    return name if isinstance(name, str) else getattr(target, "__name__", type(target).__name__)


def load(name: str, sources: list[Source]) -> Plugin:
    with starting(name):
        if len(sources) > 1:
            origins = " and ".join(sorted(source.origin for source in sources))
            raise TachyError(f"its name is taken by both {origins}; remove or rename one")
        return Plugin(name, sources[0].fetch())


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
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

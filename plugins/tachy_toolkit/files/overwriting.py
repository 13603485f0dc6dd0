"""Stop a command from writing over what it reads."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tachy import Config
from tachy_toolkit.files.records import FileError
from tachy_toolkit.files.streams import STANDARD

Identity = tuple[int, int]  # a device and an inode, which all names and links of one file share
_REPORT_SUFFIXES = (".html", ".htm")


class OverwriteError(FileError):
    """An output would replace an input."""


def refuse_overwrite(output: Path | None, *inputs: Path | None, config: Config | None = None) -> None:
    """Raise OverwriteError if writing `output`, a file or a folder, could replace an input. Call it before any work.

    An input is a file, a folder or STANDARD. With `config`, its file and every file that it names are inputs too.
    """
    if output is None or output == STANDARD or not os.access(output, os.F_OK):
        return
    paths = [path for path in inputs if path is not None]
    if config:
        # The model folder that a configuration names is what training is meant to replace.
        paths += [path for path in files_named_by(config) if not (path.is_dir() and output.is_dir())]
    for path in paths:
        if _would_replace(output, path):
            name = "standard input" if path == STANDARD else path
            raise OverwriteError(f"writing {output} could replace an input, {name}; choose another place")


def status_of(path: Path, standard_stream: IO[Any] | None = None) -> os.stat_result | None:
    """None for what is missing, a pipe or a device. STANDARD stands for `standard_stream`, or standard input."""
    try:
        status = os.fstat((standard_stream or sys.stdin).fileno()) if path == STANDARD else path.stat()
    except (OSError, ValueError, AttributeError):  # a standard stream may be closed
        return None
    return status if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) else None


def identity(path: Path, standard_stream: IO[Any] | None = None) -> Identity | None:
    status = status_of(path, standard_stream)
    return (status.st_dev, status.st_ino) if status else None


def files_named_by(config: Config) -> list[Path]:
    """The configuration's own file, its plugin files, and each setting that is the path of something."""
    names = [config.file, *config.plugin_paths, *_values_in(config.settings)]
    paths = []
    for name in names:
        if name and isinstance(name, str | Path):
            with suppress(RuntimeError):  # it begins with a tilde, but names no user
                paths.append(config.folder / Path(name).expanduser())
    return [path for path in paths if identity(path)]


def _values_in(setting: Any) -> Iterator[Any]:
    members: Iterable[Any] = setting.values() if isinstance(setting, Mapping) else setting
    for member in members:
        if isinstance(member, Mapping | list | tuple):
            yield from _values_in(member)
        else:
            yield member


def _would_replace(output: Path, source: Path) -> bool:
    if identity(source) is None:
        return False
    if identity(source) == identity(output):
        return True
    if source == STANDARD:
        return False
    if output.is_dir():
        return source.resolve().is_relative_to(output.resolve())
    # No command reads a page from a folder of data, so last time's report may be replaced.
    return output.resolve().is_relative_to(source.resolve()) and output.suffix.lower() not in _REPORT_SUFFIXES

"""Walk a folder for the files that are the user's own."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from tachy_toolkit.files.names import ENVIRONMENT_MARKERS, INSTALLED_FOLDERS
from tachy_toolkit.files.overwriting import status_of
from tachy_toolkit.terminal import warn

_HIDDEN_STARTS = (".", "~$")  # the second is Excel's lock file


def own_files(folder: Path, is_ignored: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """The files below a folder, in order of name, without hidden ones and installed packages.

    A link to a folder is not followed.
    """
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        warn(f"Passed over {folder}: {error.strerror}")
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith(_HIDDEN_STARTS) or (is_ignored and is_ignored(path)):
            continue
        if entry.is_dir(follow_symlinks=False):
            if not _is_installed(path):
                yield from own_files(path, is_ignored)
        elif status_of(path) and not entry.is_dir():  # not a pipe, a device or a broken link
            yield path


def _is_installed(folder: Path) -> bool:
    if any(fnmatchcase(folder.name.lower(), pattern) for pattern in INSTALLED_FOLDERS):
        return True
    return any(os.access(folder / marker, os.F_OK) for marker in ENVIRONMENT_MARKERS)

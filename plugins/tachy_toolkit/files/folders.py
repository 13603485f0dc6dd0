"""Walk a folder for the files that are the user's own."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from tachy_toolkit.files.names import ENVIRONMENT_MARKERS, INSTALLED_FOLDERS
from tachy_toolkit.files.records import FileError

_HIDDEN_STARTS = (".", "~$")  # the second is Excel's lock file


def own_files(folder: Path) -> Iterator[Path]:
    """The files below a folder, in order of name, without hidden ones and installed packages.

    A link to a folder is not followed.
    """
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise FileError(f"cannot read {folder}: {error.strerror}") from error
    for path in paths:
        if path.name.startswith(_HIDDEN_STARTS):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and not _is_installed(path):
            yield from own_files(path)


def _is_installed(folder: Path) -> bool:
    if any(fnmatchcase(folder.name.lower(), pattern) for pattern in INSTALLED_FOLDERS):
        return True
    return any(os.access(folder / marker, os.F_OK) for marker in ENVIRONMENT_MARKERS)

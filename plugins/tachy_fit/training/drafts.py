"""Build a folder beside its destination, and put it in place only when it is whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tachy import TachyError


@contextmanager
def drafting(destination: Path) -> Iterator[Path]:
    """The draft starts as a copy of what is there, so that the owner's own files in it are kept."""
    destination = destination.resolve()
    if Path.cwd().is_relative_to(destination):
        raise TachyError(f"{destination} is replaced as a whole, so run this from outside it")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=destination.parent, prefix=f".{destination.name}-") as scratch:
            draft = Path(scratch, "new")
            if destination.exists():
                shutil.copytree(destination, draft, symlinks=True)
            yield draft
            _swap(draft, destination, Path(scratch, "old"))
    except OSError as error:
        raise TachyError(f"cannot write {destination}: {error.strerror or error}") from error


def _swap(draft: Path, destination: Path, old: Path) -> None:
    try:
        if destination.exists():
            destination.rename(old)
        draft.rename(destination)
    finally:
        if old.exists() and not destination.exists():
            old.rename(destination)

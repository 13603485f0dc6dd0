"""Write a file so that it appears only when it is complete, and is no more readable than what it came from."""

import gzip
import io
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tachy_toolkit.files.overwriting import identity, status_of
from tachy_toolkit.files.records import FileError
from tachy_toolkit.files.streams import BLOCK, STANDARD

DRAFT_PREFIX = ".tachy-"
_GZIP_LEVEL = 6
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")
_STANDARD_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}


@contextmanager
def writing(path: Path, draft_prefix: str = DRAFT_PREFIX, *, sources: Sequence[Path] = ()) -> Iterator[IO[bytes]]:
    """Standard output, or a file that takes the place of `path` only once it is complete. `.gz` compresses it.

    An existing file keeps its owner and mode, but nobody can read the new one who cannot read all of `sources`.
    """
    try:
        with _destination(path, draft_prefix, sources) as stream:
            if path.suffix.lower() == ".gz":
                with io.BufferedWriter(gzip.GzipFile("", "wb", _GZIP_LEVEL, stream, mtime=0), BLOCK) as packed:
                    yield packed
            else:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STANDARD else path
        raise FileError(f"cannot write {name}: {error.strerror or error}") from error


def make_folders(folder: Path, like: Path) -> None:
    """Make a folder and its missing parents, each no more readable than the folder that it mirrors."""
    if not folder.is_dir():
        make_folders(folder.parent, like.absolute().parent)
        folder.mkdir(exist_ok=True)
        _restrict(folder, [like])


def descriptor_of(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Opening it afresh would erase a log behind `>>`."""
    if path == STANDARD:
        return sys.stdout.fileno()
    numbered = _DESCRIPTOR.fullmatch(str(path))
    if numbered:
        return int(numbered[1])
    if path.is_symlink() and identity(path) and identity(path) == identity(STANDARD, sys.stdout):
        return sys.stdout.fileno()
    return _STANDARD_DESCRIPTORS.get(str(path))


@contextmanager
def _destination(path: Path, draft_prefix: str, sources: Sequence[Path]) -> Iterator[IO[bytes]]:
    descriptor = descriptor_of(path)
    if descriptor is not None:
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as stream:
            yield stream
    else:
        target = Path(os.path.realpath(path))
        _refuse_read_only(path)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=draft_prefix) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as stream:
                _keep_owner(path, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copystat(target, draft)  # the mode, and access lists too
                os.utime(draft)
            _restrict(draft, [source for source in sources if identity(source) != identity(target)])
            draft.replace(target)


def _refuse_read_only(path: Path) -> None:
    """Replacing a file needs no leave to write it, and root needs none at all, so this is checked by hand."""
    if not path.exists():
        return
    owner_may_write = path.stat().st_mode & stat.S_IWUSR
    if not owner_may_write or not os.access(path, os.W_OK):
        raise FileError(f"cannot write {path}: it is read-only")


def _keep_owner(path: Path, draft: Path) -> None:
    if not path.exists():
        return
    old = path.stat()
    new = draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError as error:
            raise FileError(f"cannot replace {path} and keep its owner and group; write to another file") from error


def _restrict(output: Path, sources: Sequence[Path]) -> None:
    own = output.stat()
    mode = stat.S_IMODE(own.st_mode)
    for source in filter(None, map(status_of, sources)):
        if not source.st_mode & stat.S_IROTH:
            mode &= ~stat.S_IRWXO
        # To the input, the members of another group are just others.
        group_can_read = stat.S_IRGRP if source.st_gid == own.st_gid else stat.S_IROTH
        if not source.st_mode & group_can_read:
            mode &= ~stat.S_IRWXG
    if mode != stat.S_IMODE(own.st_mode):
        output.chmod(mode)

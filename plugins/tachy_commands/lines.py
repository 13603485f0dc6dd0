"""Read and write lines of text without losing a byte."""

import codecs
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import click

BYTE_ORDER_MARK = "\ufeff"


class Line(NamedTuple):
    """`opening + text + ending` is the line as it was read."""

    opening: str
    text: str
    ending: str


def known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except LookupError as error:
        raise click.BadParameter(f"unknown encoding {name!r}") from error
    return codecs.lookup(name).name


def read_lines(source: IO[bytes], encoding: str, remedy: str) -> Iterator[Line]:
    try:
        for number, line in enumerate(io.TextIOWrapper(source, encoding=encoding, newline="")):
            opening = BYTE_ORDER_MARK if number == 0 and line.startswith(BYTE_ORDER_MARK) else ""
            text = line.rstrip("\r\n")
            yield Line(opening, text[len(opening) :], line[len(text) :])
    except UnicodeError as error:
        name = getattr(source, "name", "the input")
        raise click.ClickException(f"{name} is not {encoding.upper()} text ({error}); {remedy}") from error


def batch_size(source: IO[bytes]) -> int:
    """Someone typing wants each answer at once."""
    return 1 if source.isatty() else 256


@contextmanager
def writing(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that takes the place of `path` only once it is complete."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    try:
        if path.exists() and not path.is_file():  # a device or a pipe
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".tachy-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise click.ClickException(f"cannot write {path}: {error.strerror}") from error

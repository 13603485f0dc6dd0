"""Writing users' text and progress to a terminal."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

Item = TypeVar("Item")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
BAD_RECORDS = 3  # the exit status when everything ran, but some records were passed through


def printable(text: str) -> str:
    """Show control characters as escapes, so that a message cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str) -> None:
    """Print styled text; away from a terminal, as plain UTF-8 whatever the locale."""
    _print(text if sys.stdout.isatty() else click.unstyle(text).encode())


def show_json(content: object) -> None:
    """Print one line of JSON, as UTF-8 whatever the locale."""
    line = json.dumps(content, ensure_ascii=False, default=str)
    _print(f"{line}\n".encode(errors="backslashreplace"))


def _print(content: str | bytes) -> None:
    try:
        click.echo(content, nl=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try to write the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.ClickException(f"cannot write standard output: {error.strerror}") from error


def with_progress(items: Iterable[Item], label: str, length: int | None = None) -> Iterator[Item]:
    """Show a bar on standard error, or only the label where that is no terminal."""
    with click.progressbar(items, length, label=label, file=sys.stderr) as bar:
        yield from bar


def counted(number: int, noun: str) -> str:
    """Such as "1 file" and "2,000 files"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def warn(text: str) -> None:
    click.echo(printable(text), err=True)

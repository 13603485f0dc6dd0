"""`tachy clean`, and the machinery that runs a pipeline over files."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_batch.command import clean

    return [clean]

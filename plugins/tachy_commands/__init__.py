"""The `parse`, `split` and `clean` commands."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_commands.clean import clean
    from tachy_commands.messages import parse, split

    return [parse, split, clean]

"""The `parse`, `split` and `new-plugin` commands."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_commands.messages import parse, split
    from tachy_commands.scaffold import new_plugin

    return [parse, split, new_plugin]

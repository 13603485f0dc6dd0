"""`tachy train split`, and the torch code that it shares with the shipped models' recipes."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    import click

    from tachy_train.split.command import split

    return [click.Group("train", [split])]

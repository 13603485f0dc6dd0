"""The `tachy train` group, to which each feature adds its own command."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    import click

    return [click.Group("train", help="Train a model on your own data.")]

"""`tachy serve`: stand in front of a deployed NLU or bot."""

from typing import TYPE_CHECKING

from tachy import hookimpl
from tachy_proxy.settings import ServeSettings as Settings

if TYPE_CHECKING:
    import click

__all__ = ["Settings", "commands"]


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_proxy.command import serve

    return [serve]

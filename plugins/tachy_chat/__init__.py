"""The `chat` command."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_chat.command import chat

    return [chat]

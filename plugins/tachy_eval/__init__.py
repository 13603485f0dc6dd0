"""`tachy eval`: measure what tachy gains, and what it harms, on your own data."""

from typing import TYPE_CHECKING

from tachy import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def commands() -> "list[click.Command]":
    from tachy_eval.command import evaluate

    return [evaluate]

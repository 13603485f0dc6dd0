"""Options for the commands that read labelled messages."""

import dataclasses
import functools
from typing import Any

import click

from tachy_toolkit.files import INTENT_COLUMNS, TEXT_COLUMNS, Layout
from tachy_toolkit.options import Command, reading_options


def dataset_options(command: Command) -> Command:
    """Pass `layout` and `skip_bad`."""

    @click.option("--text-column", metavar="NAME", help="In a table or JSON.  [default: text]")
    @click.option("--intent-column", metavar="NAME", help="In a table or JSON.  [default: intent]")
    @click.option("--skip-bad-rows", "skip_bad", is_flag=True, help="Report them and go on, instead of stopping.")
    @reading_options
    @functools.wraps(command)
    def run(text_column: str | None, intent_column: str | None, layout: Layout, **arguments: Any) -> Any:
        text_names = [text_column] if text_column else TEXT_COLUMNS
        intent_names = [intent_column] if intent_column else INTENT_COLUMNS
        return command(layout=dataclasses.replace(layout, columns=[text_names, intent_names]), **arguments)

    return run

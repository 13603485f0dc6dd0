"""Options that several commands take."""

import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tachy.options import current_config, setting_option
from tachy_toolkit.files import FORMATS, FileError, Layout, find_files, format_named, use_formats_of
from tachy_toolkit.files.headers import SAMPLE
from tachy_toolkit.files.records import NO_HEADER

Command = Callable[..., Any]
INPUT = click.Path(exists=True, allow_dash=True, path_type=Path)
_FORMAT_HELP = f"One of {', '.join(FORMATS)}, or a plugin's.  [default: by the file's suffix]"
_ENCODING_HELP = "Such as cp1258, tcvn3 or vni.  [default: UTF-8]"

vocabulary_option = setting_option(
    "--vocabulary",
    "spelling",
    "vocabulary",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Your words, sentences or labelled examples.",
)
nlu_option = setting_option(
    "--nlu", "nlu", "model", type=click.Path(path_type=Path), metavar="DIR", help="An NLU model folder to use."
)
upstream_option = setting_option("--upstream", "upstream", "url", metavar="URL", help="Ask this deployed NLU instead.")
column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="The text's column, or a dotted path in JSON. Repeatable.",
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: all cores for large input]"
)


def files_in(path: Path, layout: Layout | None = None) -> list[Path]:
    files = find_files(path, layout) if path.is_dir() else [path]
    if not files:
        raise click.UsageError(
            f"{path} holds no file of a known format, beside hidden ones, links and those that .gitignore lists"
        )
    return files


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except LookupError as error:
        raise click.BadParameter(f"unknown encoding {name!r}") from error
    return name


def _one_character(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    value = "\t" if value in ("tab", "\\t") else value
    if value is not None and (len(value) != 1 or value in '"\r\n'):
        raise click.BadParameter("give one character, or `tab`")
    return value


def _check_format(name: str | None) -> None:
    """Not a callback, since the plugins are known only once every option has been read."""
    try:
        if name is not None:
            format_named(name)
    except FileError as error:
        raise click.BadParameter(str(error), param_hint="--format") from error


def reading_options(command: Command) -> Command:
    """Add the options that say how to read a file, and pass them as `layout`."""

    @click.option("--format", "format_", metavar="NAME", help=_FORMAT_HELP)
    @click.option("--encoding", default="utf-8", callback=_known_encoding, metavar="NAME", help=_ENCODING_HELP)
    @click.option("--delimiter", callback=_one_character, metavar="CHAR", help="Of a CSV.  [default: from the header]")
    @click.option("--sheet", metavar="NAME", help="Of a workbook.  [default: by its columns]")
    @click.option("--header-row", type=click.IntRange(1, SAMPLE), metavar="N", help="The row that names the columns.")
    @click.option("--no-header", is_flag=True, help="The first row is data, and columns go by number.")
    @functools.wraps(command)
    def run(
        format_: str | None,
        encoding: str,
        delimiter: str | None,
        sheet: str | None,
        header_row: int | None,
        no_header: bool,
        **arguments: Any,
    ) -> Any:
        if no_header and header_row:
            raise click.UsageError("give either --header-row or --no-header")
        names = arguments.pop("columns", ())
        if len(set(names)) < len(names):
            raise click.UsageError("--column names a column twice")
        use_formats_of(current_config(click.get_current_context()))
        _check_format(format_)
        columns = [[name] for name in names]
        header_row = NO_HEADER if no_header else header_row
        layout = Layout(
            columns, format=format_, encoding=encoding, delimiter=delimiter, sheet=sheet, header_row=header_row
        )
        return command(layout=layout, **arguments)

    return run

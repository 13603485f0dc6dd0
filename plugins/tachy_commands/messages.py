"""`tachy parse` and `tachy split`: a message from the command line, or the texts in files or standard input."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tachy import Config, Failure, Pipeline, Result, Stage
from tachy.options import config_options, setting_option
from tachy_commands.display import parse_lines, split_lines
from tachy_commands.printing import Printer, Printout
from tachy_toolkit.files import STANDARD, Layout, NotProseError, open_document
from tachy_toolkit.options import (
    INPUT,
    Command,
    column_option,
    files_in,
    jobs_option,
    nlu_option,
    reading_options,
    upstream_option,
    vocabulary_option,
)
from tachy_toolkit.terminal import BAD_RECORDS, warn

if TYPE_CHECKING:
    from tachy_toolkit.engine import Engine


def _is_text(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    try:
        "".join(value or "").encode()
    except UnicodeError as error:
        raise click.BadParameter("it is not UTF-8 text") from error
    return value


def _message_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.argument("text", required=False, callback=_is_text),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each message."),
        click.option(
            "--context", multiple=True, metavar="TEXT", callback=_is_text, help="An earlier message, oldest first."
        ),
        click.option("--trace", is_flag=True, help="Show each plugin's time, and edits that were refused."),
        click.option(
            "-i", "--input", "inputs", multiple=True, type=INPUT, help="Read a file or folder, as `clean` does."
        ),
        column_option,
        jobs_option,
        reading_options,
        vocabulary_option,
        config_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(short_help="Correct, split and understand messages.")
@nlu_option
@setting_option("--explain", "nlu", "explain", type=int, metavar="N", help="Show the N nearest training examples.")
@upstream_option
@_message_options
def parse(**request: Any) -> None:
    """Correct, split and understand TEXT, or each line of standard input."""
    _answer("understand", parse_lines, **request)


@click.command(short_help="Print the self-contained requests in messages.")
@_message_options
def split(**request: Any) -> None:
    """Print the self-contained requests in TEXT, or in each line of standard input."""
    _answer("rewrite", split_lines, **request)


def _answer(
    until: Stage,
    describe: Callable[[Result], list[str]],
    *,
    text: str | None,
    inputs: tuple[Path, ...],
    context: tuple[str, ...],
    as_json: bool,
    trace: bool,
    jobs: int | None,
    layout: Layout,
    config: Config,
) -> None:
    if text is not None and (inputs or layout.columns):
        raise click.UsageError("give either TEXT, or --input and --column")
    printer = Printer(None if as_json else describe, context, trace)
    if text is None:
        printouts = _from_files(inputs or (STANDARD,), layout, printer, config, until, jobs)
    else:
        with Pipeline(config, until=until) as pipeline:
            printouts = iter([printer.render(pipeline.parse(text, context, trace=trace))])
    has_failed = False
    for number, printout in enumerate(printouts):
        for error in printout.errors:
            has_failed = True
            warn(f"Error: {error}")
        printout.print(is_first=number == 0)
    if has_failed:
        raise SystemExit(BAD_RECORDS)


def _from_files(
    inputs: tuple[Path, ...], layout: Layout, printer: Printer, config: Config, until: Stage, jobs: int | None
) -> Iterator[Printout]:
    from tachy_toolkit.engine import Engine

    files = [file for path in inputs for file in files_in(path, layout)]
    size = sum(file.stat().st_size for file in files if file != STANDARD)
    with Engine(config, until, jobs, size) as engine:
        for file in files:
            try:
                yield from _from_file(file, layout, printer, engine)
            except NotProseError:
                if file in inputs:  # one that was only found in a folder is passed over
                    raise


def _from_file(file: Path, layout: Layout, printer: Printer, engine: "Engine") -> Iterator[Printout]:
    """A bad record gives a result too, with its reason in `errors`. JSON from a file says where it came from."""
    with open_document(file, layout) as document:
        name = document.source.name
        for note in document.notes:
            warn(f"{name}: {note}")
        for record, printouts in engine.run(document, printer):
            if record.problem:
                unread = Result("", "", [], [], [Failure("tachy", "read", record.problem)], {})
                printouts = [printer.render(unread)]
            for content, errors in printouts:
                if isinstance(content, dict) and file != STANDARD:
                    content |= {"file": name, "line": record.line}
                yield Printout(content, [f"{document.place_of(record)}: {error}" for error in errors])

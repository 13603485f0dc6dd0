"""`tachy parse` and `tachy split`: a message from the command line, or the texts in files or standard input."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from tachy import Config, Failure, Pipeline, Result, Stage
from tachy.options import config_options, setting_option
from tachy_commands.display import parse_lines, split_lines, trace_lines
from tachy_toolkit.files import STANDARD, Layout, NotRasaError, open_document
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
from tachy_toolkit.terminal import BAD_RECORDS, show, warn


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
        click.option("--trace", is_flag=True, help="Show the time that each plugin took."),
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


@dataclass(frozen=True)
class _Printer:
    """Turns texts into what is printed for each, and its errors. It may run in another process."""

    describe: Callable[[Result], list[str]] | None
    context: tuple[str, ...]
    trace: bool

    def __call__(self, pipeline: Pipeline, texts: list[str]) -> list[tuple[str, list[str]]]:
        return list(map(self.render, pipeline.pipe(texts, context=self.context, trace=self.trace)))

    def render(self, result: Result) -> tuple[str, list[str]]:
        errors = [f"{plugin} ({hook}): {message}" for plugin, hook, message in result.errors]
        if self.describe:
            return "".join(f"{line}\n" for line in self.describe(result) + trace_lines(result)), errors
        return _as_json(result.to_dict()), errors


def _as_json(value: dict[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) + "\n"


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
    printer, failed = _Printer(None if as_json else describe, context, trace), False
    if text is None:
        answers = _from_files(inputs or (STANDARD,), layout, printer, config, until, jobs)
    else:
        answers = iter([printer.render(Pipeline(config, until=until).parse(text, context, trace=trace))])
    for number, (output, errors) in enumerate(answers):
        for error in errors:
            failed = True
            warn(f"Error: {error}")
        if as_json:
            click.echo(output.encode(errors="backslashreplace"), nl=False)
        else:
            show("\n" * bool(number) + output)
    if failed:
        raise SystemExit(BAD_RECORDS)


def _from_files(
    inputs: tuple[Path, ...], layout: Layout, printer: _Printer, config: Config, until: Stage, jobs: int | None
) -> Iterator[tuple[str, list[str]]]:
    """A bad record gives a result too, with its reason in `errors`. JSON from a file says where it came from."""
    from tachy_toolkit.engine import Engine

    files = [file for path in inputs for file in files_in(path)]
    with Engine(config, until, jobs, sum(file.stat().st_size for file in files if file != STANDARD)) as engine:
        for file in files:
            try:
                with open_document(file, layout) as document:
                    name = document.source.name
                    for record, answers in engine.run(document, printer):
                        if record.problem:
                            answers = [
                                printer.render(Result("", "", [], [], [Failure("tachy", "read", record.problem)], {}))
                            ]
                        for output, errors in answers:
                            if not printer.describe and file != STANDARD:
                                output = f"{output[:-2]}, {_as_json({'file': name, 'line': record.line})[1:]}"
                            yield output, [f"{name}:{record.line}: {error}" for error in errors]
            except NotRasaError:
                if file in inputs:
                    raise

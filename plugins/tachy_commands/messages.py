"""`tachy parse` and `tachy split`: one message from the command line, or one a line from standard input."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from tachy import Pipeline, Result
from tachy_commands.common import config_option, load_pipeline, vocabulary_option, warn_of_errors
from tachy_commands.display import parse_lines, split_lines, trace_lines
from tachy_commands.lines import batch_size, read_lines

Command = TypeVar("Command", bound=Callable[..., Any])


def _is_text(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    try:
        "".join(value or "").encode()
    except UnicodeError as error:
        raise click.BadParameter("it is not UTF-8 text") from error
    return value


def _message_options(command: Command) -> Command:
    options = [
        click.argument("text", required=False, callback=_is_text),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each message."),
        click.option(
            "--context",
            multiple=True,
            metavar="TEXT",
            callback=_is_text,
            help="An earlier message; repeat, oldest first.",
        ),
        click.option("--trace", is_flag=True, help="Show the time that each plugin took."),
        vocabulary_option,
        config_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_message_options
@click.option("--nlu", type=click.Path(path_type=Path), metavar="DIR", help="An NLU model folder to use.")
def parse(config: Path | None, vocabulary: Path | None, nlu: Path | None, **request: Any) -> None:
    """Correct, split and understand TEXT, or each line of standard input."""
    _answer(load_pipeline("understand", config, vocabulary, nlu), parse_lines, **request)


@click.command()
@_message_options
def split(config: Path | None, vocabulary: Path | None, **request: Any) -> None:
    """Print the self-contained requests in TEXT, or in each line of standard input."""
    _answer(load_pipeline("rewrite", config, vocabulary), split_lines, **request)


def _answer(
    pipeline: Pipeline,
    describe: Callable[[Result], list[str]],
    *,
    text: str | None,
    context: tuple[str, ...],
    as_json: bool,
    trace: bool,
) -> None:
    results: Iterable[Result]
    if text is None:
        texts = (line.text for line in read_lines(sys.stdin.buffer, "utf-8", "convert it to UTF-8"))
        results = pipeline.pipe(texts, context=context, trace=trace, batch_size=batch_size(sys.stdin.buffer))
    else:
        results = [pipeline.parse(text, context, trace=trace)]
    failed = False
    for number, result in enumerate(results, 1):
        failed |= warn_of_errors(result, number if text is None else None)
        if as_json:
            click.echo(json.dumps(result.to_dict(), ensure_ascii=False, default=str).encode())
        else:
            lines = [""] * (number > 1) + describe(result) + trace_lines(result)
            shown = "".join(f"{line}\n" for line in lines)
            click.echo(shown if sys.stdout.isatty() else click.unstyle(shown).encode(), nl=False)
    if failed:
        raise SystemExit(1)

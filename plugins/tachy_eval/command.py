"""The `eval` command."""

import dataclasses
import json
from contextlib import ExitStack
from pathlib import Path

import click

from tachy import Config
from tachy.options import config_options
from tachy_eval.report import Report
from tachy_toolkit.files import TEXT_COLUMNS, FileError, Layout, format_of, open_document, refuse_overwrite, writing
from tachy_toolkit.labelled.options import dataset_options
from tachy_toolkit.options import nlu_option, upstream_option, vocabulary_option
from tachy_toolkit.terminal import show, warn

_KIND_OF_COLUMN = {"queries": "split", "gold": "spelling"}


@click.command("eval", short_help="Score an NLU with and without tachy.")
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--kind", type=click.Choice(["intents", "spelling", "split"]), help="[default: by DATA's columns]")
@click.option("--all", "every_row", is_flag=True, help="Print every row of every list.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report here.")
@click.option("--seed", default=0, show_default=True, help="For the noise and the blends.")
@nlu_option
@upstream_option
@dataset_options
@vocabulary_option
@config_options
def evaluate(
    data: Path,
    kind: str | None,
    every_row: bool,
    as_json: bool,
    html: Path | None,
    seed: int,
    layout: Layout,
    skip_bad: bool,
    config: Config,
) -> None:
    """Score an NLU with and without tachy, on DATA that it was not trained on.

    DATA holds labelled messages in any form that `tachy train nlu` reads; or spelling pairs, with
    `text` and `gold`; or split rows, with `text` and `queries`.
    """
    from tachy_eval.page import page
    from tachy_eval.rendering import text_lines

    refuse_overwrite(html, data, config=config)
    with ExitStack() as stack:
        sink = stack.enter_context(writing(html)) if html else None
        report = _report(kind or _kind_of(data, layout), data, layout, skip_bad, config, seed)
        if sink:
            sink.write(page(report, data.name).encode(errors="replace"))
    if as_json:
        click.echo(json.dumps(report.to_dict(), ensure_ascii=False).encode(errors="backslashreplace"))
    else:
        show("".join(f"{line}\n" for line in text_lines(report, every_row=every_row)))


def _with_column(layout: Layout, name: str) -> Layout:
    return dataclasses.replace(layout, columns=[layout.columns[0] if layout.columns else TEXT_COLUMNS, [name]])


def _kind_of(data: Path, layout: Layout) -> str:
    first = next(iter(sorted(data.glob("*.jsonl"))), data) if data.is_dir() else data
    for column, kind in _KIND_OF_COLUMN.items() if (layout.format or format_of(first)) not in ("rasa", None) else ():
        try:
            with open_document(first, _with_column(layout, column)):
                return kind
        except FileError:
            continue  # the reader of labelled messages will name what is wrong
    return "intents"


def _report(kind: str, data: Path, layout: Layout, skip_bad: bool, config: Config, seed: int) -> Report:
    from tachy_eval.intents import evaluate_intents
    from tachy_eval.pairs import evaluate_spelling
    from tachy_eval.splits import evaluate_splits
    from tachy_toolkit.labelled.datasets import read_dataset
    from tachy_toolkit.labelled.split_rows import read_rows

    if kind == "split":
        return evaluate_splits(list(read_rows(data).values()), config)
    if kind == "spelling":
        return evaluate_spelling(_read_pairs(data, layout, skip_bad), config)
    return evaluate_intents(read_dataset(data, layout, skip_bad=skip_bad).examples, config, seed)


def _read_pairs(data: Path, layout: Layout, skip_bad: bool) -> list[tuple[str, str]]:
    pairs = []
    with open_document(data, _with_column(layout, "gold")) as document:
        for line, texts, _, problem in document.records():
            if len(texts) == 2 and all(texts):
                pairs.append((texts[0], texts[1]))
            elif problem or any(texts):
                message = f"{data}:{line}: {problem or 'it needs one text and one gold'}"
                if not skip_bad:
                    raise FileError(f"{message}; fix it, or give --skip-bad-rows")
                warn(f"Skipped {message}")
    if not pairs:
        raise FileError(f"{data} holds no pairs")
    return pairs

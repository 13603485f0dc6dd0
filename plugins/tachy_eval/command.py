"""The `eval` command."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import click

from tachy import Config
from tachy.options import config_options
from tachy_toolkit.files import Layout, refuse_overwrite, writing
from tachy_toolkit.files.folders import own_files
from tachy_toolkit.labelled.options import dataset_options
from tachy_toolkit.options import INPUT, nlu_option, upstream_option, vocabulary_option
from tachy_toolkit.terminal import show

KINDS = ("intents", "messages", "shadow", "spelling", "split")
_CUSTOMERS_KINDS = ("messages", "shadow")  # a page about these quotes real customers
_OWNER_ONLY = 0o600
_MASK_OF_OTHERS = 0o077


@click.command("eval", short_help="See where tachy helps your bot, and where it hurts.")
@click.argument("data", type=INPUT)
@click.option("--kind", type=click.Choice(KINDS), help="What DATA holds.  [default: by its content]")
@click.option("--all", "every_row", is_flag=True, help="Print every row of every list.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report here.")
@click.option("--seed", default=0, show_default=True, help="For mistyping and joining the messages.")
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
    """See where tachy helps your bot, and where it hurts. Name the bot's NLU with --nlu or --upstream.

    \b
    DATA is one of:
      intents    labelled messages that the NLU was not trained on,
                 in any form that `tachy train nlu` reads
      messages   messages with no labels, to see what would change
      shadow     a log from `tachy serve --shadow-log`
      spelling   rows with `text` and `gold`
      split      rows with `text` and `queries`
    """
    from tachy_eval.page import page
    from tachy_eval.planning import plan_evaluation
    from tachy_eval.rendering import text_lines

    refuse_overwrite(html, data, config=config)
    plan = plan_evaluation(data, kind, layout, config, seed, skip_bad=skip_bad)
    if html:
        # The file is opened first, so that a bad path costs no waiting.
        with _writing_page(html, data, is_private=plan.kind in _CUSTOMERS_KINDS) as sink:
            report = plan.run()
            sink.write(page(report, data.absolute().name).encode())
    else:
        report = plan.run()
    if as_json:
        click.echo(json.dumps(report.to_dict(), ensure_ascii=False).encode(errors="backslashreplace"))
    else:
        show("".join(f"{line}\n" for line in text_lines(report, every_row=every_row)))


@contextmanager
def _writing_page(path: Path, data: Path, *, is_private: bool) -> Iterator[IO[bytes]]:
    """The page quotes the data, so it is never more readable than that."""
    sources = [data, *own_files(data)] if data.is_dir() else [data]
    with ExitStack() as stack:
        if is_private:
            usual_mask = os.umask(_MASK_OF_OTHERS)
            stack.callback(os.umask, usual_mask)
        sink = stack.enter_context(writing(path, sources=sources))
        yield sink
        if is_private and path.is_file():
            path.chmod(_OWNER_ONLY)  # the new page takes the mode of the one that it replaces

"""`tachy clean`."""

import csv
import dataclasses
import io
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import click

from tachy import Config
from tachy.options import config_options
from tachy_toolkit.files import FORMULA_STARTS, STANDARD, Layout, writing
from tachy_toolkit.options import INPUT, column_option, jobs_option, reading_options, vocabulary_option
from tachy_toolkit.terminal import BAD_RECORDS, warn


@click.command()
@click.argument("sources", metavar="[FILE]...", nargs=-1, type=INPUT)
@click.option(
    "-o", "--output", type=click.Path(allow_dash=True, path_type=Path), help="A file, or a folder for several."
)
@click.option("--in-place", is_flag=True, help="Replace each input.")
@column_option
@click.option("--into", multiple=True, metavar="NAME", help="Write to this new column. One for each --column.")
@click.option("--diff", is_flag=True, help="Show the changes, instead of printing the output.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if anything would change.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="List the corrections in this CSV.")
@click.option("-q", "--quiet", is_flag=True, help="No progress bar and no summary.")
@jobs_option
@click.option(
    "--engine", type=click.Choice(["local", "ray"]), default="local", help="Ray spreads files over a cluster."
)
@reading_options
@vocabulary_option
@config_options
def clean(
    *,
    sources: tuple[Path, ...],
    output: Path | None,
    in_place: bool,
    into: tuple[str, ...],
    diff: bool,
    check: bool,
    report: Path | None,
    quiet: bool,
    jobs: int | None,
    engine: str,
    layout: Layout,
    config: Config,
) -> None:
    """Correct the spelling in files, folders or standard input.

    It reads text, CSV, TSV, JSON Lines, xlsx, Parquet and Rasa's nlu.yml, and changes nothing but the text.
    A bad record is reported and passed through, and the exit status is 3.
    """
    from tachy_batch.cleaning import Cleaner
    from tachy_batch.jobs import plan
    from tachy_batch.running import run_locally, run_on_ray

    if into and (len(into) != max(len(layout.columns), 1) or len(set(into)) < len(into) or not all(into)):
        raise click.UsageError("give a different --into for each --column")
    if (check and (output or in_place)) or (diff and output == STANDARD):
        raise click.UsageError("--check writes nothing, and --diff takes standard output; leave out -o or --in-place")
    planned = plan(sources or [STANDARD], output, layout, in_place=in_place, is_dry=diff or check)
    if report and any(
        path.resolve() == report.resolve() for job in planned for path in job[:2] if isinstance(path, Path)
    ):
        raise click.UsageError("--report needs a file of its own")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    cleaner, started = Cleaner(dataclasses.replace(layout, into=into), diff, bool(report)), time.monotonic()
    shows_progress = not quiet and not diff and not (sys.stdout.isatty() and planned and planned[0].target == STANDARD)
    with ExitStack() as stack:
        listing = stack.enter_context(writing(report)) if report else None
        tally = (run_on_ray if engine == "ray" else run_locally)(cleaner, planned, config, jobs, shows_progress)
        counts = tally.counts
        if counts["failed"] and not counts["files"]:
            raise SystemExit(1)
        if listing:
            _write_report(tally.corrections, listing)
    if not quiet:
        warn(", ".join(_summary(counts, is_dry=not any(job.target for job in planned))) + _since(started))
    raise SystemExit(1 if counts["failed"] or (check and counts["changed"]) else BAD_RECORDS if counts["bad"] else 0)


def _summary(counts: Counter[str], *, is_dry: bool) -> Iterator[str]:
    files = f" in {counts['files']:,} files" if counts["files"] > 1 else ""
    yield f"{counts['records']:,} record{'s' * (counts['records'] != 1)}{files}"
    yield f"{counts['changed']:,} {'would change' if is_dry else 'changed'}"
    if counts["bad"]:
        yield f"{counts['bad']:,} bad"
    if counts["failed"]:
        yield f"{counts['failed']:,} file{'s' * (counts['failed'] != 1)} failed"


def _since(started: float) -> str:
    return f" ({time.monotonic() - started:.1f} s)"


def _write_report(corrections: Counter[tuple[str, str, str]], sink: IO[bytes]) -> None:
    """Commonest first, with the byte order mark that Excel needs, and with no cell that it would run."""
    table = csv.writer(text := io.StringIO())
    table.writerow(["original", "replacement", "kind", "count"])
    for cells, count in sorted(corrections.items(), key=lambda item: (-item[1], item[0])):
        table.writerow([*("'" * cell.startswith(FORMULA_STARTS) + cell for cell in cells), count])
    sink.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))

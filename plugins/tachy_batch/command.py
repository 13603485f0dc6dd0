"""`tachy clean`."""

import dataclasses
import os
import shutil
import signal
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tachy import Config
from tachy.options import config_options
from tachy_toolkit.files import STANDARD, Layout, writing
from tachy_toolkit.options import INPUT, column_option, jobs_option, reading_options, vocabulary_option
from tachy_toolkit.terminal import BAD_RECORDS, warn

if TYPE_CHECKING:
    from tachy_batch.jobs import Job
    from tachy_toolkit.engine import Engine

_KILLED = 128  # a shell adds a signal's number to this, for the exit status


@click.command()
@click.argument("sources", metavar="[FILE]...", nargs=-1, type=INPUT)
@click.option("-o", "--output", type=click.Path(allow_dash=True, readable=False), help="A file, or a folder.")
@click.option("--in-place", is_flag=True, help="Replace each input.")
@column_option
@click.option("--into", multiple=True, metavar="NAME", help="Write to this new column. One for each --column.")
@click.option("--diff", is_flag=True, help="Show the changes, instead of printing the output.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if anything would change.")
@click.option("--report", type=click.Path(dir_okay=False), help="List the corrections in this CSV.")
@click.option("-q", "--quiet", is_flag=True, help="No progress bar and no summary.")
@jobs_option
@click.option(
    "--engine", type=click.Choice(["local", "ray"]), default="local", help="Ray spreads the work over a cluster."
)
@reading_options
@vocabulary_option
@config_options
def clean(
    *,
    sources: tuple[Path, ...],
    output: str | None,
    in_place: bool,
    into: tuple[str, ...],
    diff: bool,
    check: bool,
    report: str | None,
    quiet: bool,
    jobs: int | None,
    engine: str,
    layout: Layout,
    config: Config,
) -> None:
    """Correct the spelling in files, folders or standard input.

    It reads text, CSV, TSV, JSON, Markdown, HTML, xlsx, Parquet and Rasa's NLU data, and changes nothing but the
    prose. A bad record is reported and passed through, and the exit status is 3.
    """
    from tachy_batch.cleaning import Cleaner
    from tachy_batch.jobs import Request, plan
    from tachy_batch.running import run
    from tachy_batch.safety import check_jobs

    started = time.monotonic()
    _check_into(into, layout)
    if check and (output or in_place):
        raise click.UsageError("--check writes nothing; leave out -o or --in-place")
    if diff and output == str(STANDARD):
        raise click.UsageError("--diff takes standard output; leave out -o, or name a file")
    if report and report.endswith(("/", os.sep)):
        raise click.UsageError("--report needs a file, not a folder")
    if engine == "ray" and in_place:  # a lost worker's file is cleaned again, which must start from the same input
        raise click.UsageError("--engine ray reads files and writes other files; give -o")
    layout = dataclasses.replace(layout, into=into, rewrites=True)
    report_path = Path(report) if report else None
    planned = plan(Request(sources or [STANDARD], output, in_place, is_dry=diff or check), layout)
    check_jobs(planned, report_path, layout, config, in_place=in_place)

    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_KILLED + number))  # so that drafts are removed
    cleaner = Cleaner(layout, diff, bool(report), draft_prefix=f".tachy-{os.urandom(4).hex()}-")
    uses_standard_output = any(job.target == STANDARD for job in planned)
    prints_to_terminal = diff or (uses_standard_output and sys.stdout.isatty())
    with ExitStack() as stack:
        stack.callback(_remove_drafts, planned, cleaner.draft_prefix)
        inputs = [job.source for job in planned]
        listing = stack.enter_context(writing(report_path, sources=inputs)) if report_path else None
        with _engine(engine, config, jobs, planned) as workers:
            tally = run(cleaner, planned, workers, shows_progress=not quiet and not prints_to_terminal)
        if tally.failed_files and not tally.files:
            raise SystemExit(1)
        if listing:
            tally.write_report(listing)

    if not quiet:
        is_dry = not any(job.target for job in planned)
        warn(f"{tally.summary(is_dry=is_dry)} ({time.monotonic() - started:.1f} s)")
    if tally.failed_files or (check and tally.changed_records):
        raise SystemExit(1)
    if tally.bad_records:
        raise SystemExit(BAD_RECORDS)


def _check_into(into: tuple[str, ...], layout: Layout) -> None:
    distinct = {name.casefold() for name in into if name}
    wanted = max(len(layout.columns), 1)
    if into and (len(into) != wanted or len(distinct) != wanted):
        raise click.UsageError("give a different --into for each --column")


def _engine(name: str, config: Config, workers: int | None, planned: "list[Job]") -> "Engine":
    from tachy_toolkit.engine import Engine

    if name == "local":
        return Engine(config, "correct", workers, sum(job.size for job in planned))
    if not find_spec("ray"):
        raise click.ClickException('--engine ray needs Ray; run: pip install "tachy[ray]"')
    from tachy_batch.cluster import RayEngine

    return RayEngine(config, workers)


def _remove_drafts(planned: "list[Job]", prefix: str) -> None:
    """Those of a worker that was killed. The prefix is this run's own."""
    for folder in {Path(os.path.realpath(job.target)).parent for job in planned if job.target}:
        for draft in folder.glob(f"{prefix}*"):
            shutil.rmtree(draft, ignore_errors=True)

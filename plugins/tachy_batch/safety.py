"""Refuse, before anything is written, a run that would lose something."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from tachy import Config
from tachy_batch.jobs import Job
from tachy_toolkit.files import STANDARD, Layout, format_of, refuse_overwrite
from tachy_toolkit.files.overwriting import files_named_by, identity

# Within each group, a file of one format may be given the suffix of another.
_ALIKE = [{"json", "jsonl"}, {"text", "markdown"}, {"text", "html"}]
_BINARY = ("xlsx", "parquet")


def check_jobs(jobs: Sequence[Job], report: Path | None, layout: Layout, config: Config, *, in_place: bool) -> None:
    inputs = {identity(job.source): job.source for job in jobs}
    settings = {identity(path): path for path in files_named_by(config)}
    inputs.pop(None, None)
    taken = set()
    for job in jobs:
        if job.target is None:
            continue
        target = identity(job.target, sys.stdout)
        if not in_place and target in inputs:
            name = "standard output" if job.target == STANDARD else job.target
            raise click.UsageError(f"{name} is an input; to replace a file, give --in-place")
        if not in_place and target in settings:
            raise click.UsageError(f"{job.target} is an input, since the configuration or an option names it")
        if os.path.realpath(job.target) in taken:
            raise click.UsageError(f"{job.source} would be written to {job.target}, which another file needs")
        taken.add(os.path.realpath(job.target))
        _check_format(job.source, job.target, layout)
    if report:
        _check_report(report, taken, {*inputs, *settings}, jobs)
        refuse_overwrite(report, config=config)


def _check_report(report: Path, targets: set[str], inputs: set[tuple[int, int] | None], jobs: Sequence[Job]) -> None:
    file = identity(report, sys.stdout)
    outputs = {identity(job.target, sys.stdout) for job in jobs if job.target}
    takes_the_output = file is not None and file in outputs
    if os.path.realpath(report) in targets or file in inputs or takes_the_output:
        raise click.UsageError("--report needs a file of its own")


def _check_format(source: Path, target: Path, layout: Layout) -> None:
    given = layout.format or format_of(source)
    wanted = format_of(target)
    fits = wanted in (None, given, format_of(source)) or {given, wanted} in _ALIKE
    if given and not fits:
        raise click.UsageError(f"the output keeps the input's format, {given}, so it cannot be named {target.name}")
    if target == STANDARD and given in _BINARY and sys.stdout.isatty():
        raise click.UsageError(f"{given} is not for a terminal; give -o FILE")

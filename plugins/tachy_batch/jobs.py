"""Decide which files are cleaned, and where each one goes."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from tachy_batch.cleaning import Job
from tachy_toolkit.files import STANDARD, Layout, format_of
from tachy_toolkit.options import files_in


def plan(sources: Sequence[Path], output: Path | None, layout: Layout, *, in_place: bool, is_dry: bool) -> list[Job]:
    """With no destination, a dry run writes nothing and any other writes to standard output."""
    is_many = len(sources) > 1 or sources[0].is_dir()
    if in_place and (output or STANDARD in sources):
        raise click.UsageError("--in-place needs files, and no -o")
    if is_many and (STANDARD in sources or output == STANDARD or not (output or in_place or is_dry)):
        raise click.UsageError(
            "several inputs must be files or folders, and need -o DIR, --in-place, --check or --diff"
        )
    if is_many and output and output.is_file():
        raise click.UsageError(f"{output} is a file, but several inputs need a folder")
    jobs = []
    for source in sources:
        for file in files_in(source):
            if output and (is_many or (output.is_dir() and source != STANDARD)):
                target: Path | None = output / (file.relative_to(source) if source.is_dir() else file.name)
                if source.is_dir() and _is_earlier_output(file, source, output):
                    continue
            else:
                target = file if in_place else output or (None if is_dry else STANDARD)
            jobs.append(Job(file, target, found=is_many))
    jobs = list({job.source.resolve(): job for job in jobs}.values())
    _check(jobs, layout)
    return jobs


def _is_earlier_output(file: Path, source: Path, output: Path) -> bool:
    inside = output.resolve()
    return source.resolve() in inside.parents and inside in file.resolve().parents


def _check(jobs: list[Job], layout: Layout) -> None:
    inputs = {job.source.resolve() for job in jobs}
    targets = Counter(job.target.resolve() for job in jobs if job.target)
    for source, target, _ in jobs:
        if target is None:
            continue
        if targets[target.resolve()] > 1 or target.resolve() in inputs - {source.resolve()}:
            raise click.UsageError(f"{source} would be written to {target}, which another file needs")
        given, wanted = layout.format or format_of(source), format_of(target)
        if given and wanted and given != wanted and format_of(source) != wanted:
            raise click.UsageError(f"the output keeps the input's format, {given}, so it cannot be named {target.name}")
        if target == STANDARD and given in ("xlsx", "parquet") and sys.stdout.isatty():
            raise click.UsageError(f"{given} is not for a terminal; give -o FILE")

"""Run planned jobs on this machine's cores, or on Ray."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

import click

from tachy import Config
from tachy_batch.cleaning import Cleaner, Job, Tally
from tachy_toolkit.engine import Engine
from tachy_toolkit.files import STANDARD


def _size(job: Job) -> int:
    return 0 if job.source == STANDARD else job.source.stat().st_size


@contextmanager
def _progress(total: int, is_wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the bytes done so far. The bar shows only at a terminal."""
    hidden = not (is_wanted and total and sys.stderr.isatty())
    with click.progressbar(length=total, label="Cleaning", file=sys.stderr, hidden=hidden) as bar:
        yield lambda done: bar.update(max(done - bar.pos, 0))


def run_locally(
    cleaner: Cleaner, jobs: list[Job], config: Config, processes: int | None, shows_progress: bool
) -> Tally:
    """Many small files are shared out whole; otherwise each file's records are."""
    sizes, tally, done = list(map(_size, jobs)), Tally(), 0
    with Engine(config, "correct", processes, sum(sizes)) as engine, _progress(sum(sizes), shows_progress) as advance:
        by_file = engine.is_parallel and len(jobs) > 1 and 4 * engine.jobs * max(sizes) <= sum(sizes)
        tallies = engine.map(cleaner, ((job, False) for job in jobs))
        for job, size in zip(jobs, sizes, strict=True):
            if by_file:
                tally.add(next(tallies))
            else:
                cleaner.clean(engine, job, tally, lambda position, before=done: advance(before + position))  # type: ignore[misc]
            advance(done := done + size)
    return tally


def run_on_ray(cleaner: Cleaner, jobs: list[Job], config: Config, workers: int | None, shows_progress: bool) -> Tally:
    for source, target, _ in jobs:
        # A lost worker's file is cleaned again, which must start from the same input.
        if STANDARD in (source, target) or (target and target.resolve() == source.resolve()):
            raise click.UsageError("--engine ray reads files and writes other files; give a folder and -o DIR")
    if not find_spec("ray"):
        raise click.ClickException('--engine ray needs Ray; run: pip install "tachy[ray]"')
    from tachy_batch.cluster import clean_on_ray

    tally, done = Tally(), 0
    with _progress(sum(map(_size, jobs)), shows_progress) as advance:
        for job, one in zip(jobs, clean_on_ray(cleaner, jobs, config, workers), strict=True):
            tally.add(one)
            advance(done := done + _size(job))
    return tally

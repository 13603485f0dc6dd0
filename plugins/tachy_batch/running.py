"""Run planned jobs on an engine, in order."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from tachy_batch.cleaning import Cleaner, Progress
from tachy_batch.jobs import Job
from tachy_batch.tally import Tally
from tachy_toolkit.engine import CHUNK_CHARACTERS, Engine

_FILES_FOR_A_WORKER = 4  # a file that is more than this part of a worker's share would keep the others waiting


def run(cleaner: Cleaner, jobs: Sequence[Job], engine: Engine, *, shows_progress: bool) -> Tally:
    """The progress bar shows only at a terminal."""
    sizes = {job: job.size for job in jobs}
    total_size = sum(sizes.values())
    is_hidden = not (shows_progress and total_size and sys.stderr.isatty())
    tally = Tally()
    done = 0
    with click.progressbar(length=total_size, label="Cleaning", file=sys.stderr, hidden=is_hidden) as bar:

        def advance(position_in_file: int) -> None:
            bar.update(max(done + position_in_file - bar.pos, 0))

        for job, one in zip(jobs, _tallies(cleaner, sizes, engine, advance), strict=True):
            tally.add(one)
            done += sizes[job]
            advance(0)
    return tally


def _tallies(cleaner: Cleaner, sizes: dict[Job, int], engine: Engine, progress: Progress) -> Iterator[Tally]:
    """A small file goes to one worker whole. A large one is read and written here, and its texts are shared out."""
    largest_whole = max(sum(sizes.values()) / (_FILES_FOR_A_WORKER * engine.jobs), CHUNK_CHARACTERS)

    def goes_whole(job: Job) -> bool:
        is_plain_file = job.source.is_file() and not job.source.is_symlink()  # a worker has no share in a pipe
        return len(sizes) > 1 and is_plain_file and sizes[job] <= largest_whole

    for are_whole, jobs in groupby(sizes, key=goes_whole):
        if are_whole and engine.is_parallel:
            yield from engine.map(cleaner, ((job, False) for job in jobs))
        else:
            for job in jobs:
                yield cleaner.clean(engine, job, Tally(), progress)

"""Decide which files are cleaned, and where each one goes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click

from tachy_toolkit.files import STANDARD, FileError, Layout, NotProseError, NotRasaError
from tachy_toolkit.files.overwriting import status_of
from tachy_toolkit.options import files_in


class Job(NamedTuple):
    """No `target` means that nothing is written. The errors in `passes_over` show that the file is no input."""

    source: Path
    target: Path | None
    makes_folders: bool = False
    passes_over: tuple[type[FileError], ...] = ()

    @property
    def size(self) -> int:
        status = status_of(self.source)
        return status.st_size if status else 0


@dataclass(frozen=True)
class Request:
    """What the command line says to read and write. `typed_output` keeps its last slash, which a Path drops."""

    sources: Sequence[Path]
    typed_output: str | None
    in_place: bool
    is_dry: bool

    @property
    def output(self) -> Path | None:
        return None if self.typed_output is None else Path(self.typed_output)

    @property
    def is_many(self) -> bool:
        return len(self.sources) > 1 or self.sources[0].is_dir()

    @property
    def output_folder(self) -> Path | None:
        if self.output is None or self.output == STANDARD:
            return None
        is_folder = self.is_many or self.output.is_dir() or str(self.typed_output).endswith(("/", os.sep))
        return self.output if is_folder else None


def plan(request: Request, layout: Layout) -> list[Job]:
    """With no destination, a dry run writes nothing and any other writes to standard output."""
    _check(request)
    jobs: dict[str, Job] = {}  # by the file, which may be named twice
    for source in request.sources:
        for job in _jobs_for(source, request, layout):
            jobs.setdefault(os.path.realpath(job.source), job)
    return list(jobs.values())


def _check(request: Request) -> None:
    reads_standard_input = STANDARD in request.sources
    if request.in_place and (request.output or reads_standard_input):
        raise click.UsageError("--in-place needs files, and no -o")
    has_room_for_many = request.output_folder or (request.output is None and (request.in_place or request.is_dry))
    if request.is_many and (reads_standard_input or not has_room_for_many):
        raise click.UsageError(
            "several inputs must be files or folders, and need -o DIR, --in-place, --check or --diff"
        )
    folder = request.output_folder
    if folder and folder.exists() and not folder.is_dir():
        raise click.UsageError(f"{folder} is a file, but a folder is needed")
    if folder and reads_standard_input:
        raise click.UsageError("standard input has no name to give a file in a folder; give -o FILE")


def _jobs_for(source: Path, request: Request, layout: Layout) -> Iterator[Job]:
    passes_over: tuple[type[FileError], ...] = ()
    if source.is_dir():
        passes_over = (NotProseError,)
    elif request.is_many:
        passes_over = (NotRasaError,)  # as in `tachy clean data/*.yml`
    folder = request.output_folder
    for file in files_in(source, layout):
        if folder is None:
            yield Job(file, _target_for(file, request), passes_over=passes_over)
        elif not _is_earlier_output(file, source, folder):
            name = file.relative_to(source) if source.is_dir() else file.name
            yield Job(file, folder / name, makes_folders=True, passes_over=passes_over)


def _target_for(file: Path, request: Request) -> Path | None:
    if request.in_place:
        return file
    if request.output:
        return request.output
    return None if request.is_dry else STANDARD


def _is_earlier_output(file: Path, source: Path, output_folder: Path) -> bool:
    folder = output_folder.resolve()
    return source.resolve() in folder.parents and folder in file.resolve().parents

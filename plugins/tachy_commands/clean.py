"""`tachy clean`: correct lines of text."""

from itertools import tee
from pathlib import Path
from typing import IO

import click

from tachy_commands.common import config_option, load_pipeline, vocabulary_option, warn_of_errors
from tachy_commands.lines import batch_size, known_encoding, read_lines, writing


@click.command()
@click.argument("source", metavar="[FILE]", type=click.File("rb"), default="-")
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), help="Write here.")
@click.option("--encoding", default="utf-8", show_default=True, callback=known_encoding, help="The input's encoding.")
@vocabulary_option
@config_option
def clean(source: IO[bytes], output: Path | None, encoding: str, vocabulary: Path | None, config: Path | None) -> None:
    """Correct the spelling of each line of FILE or standard input.

    The output is UTF-8, with one line for each line in and the same line ends. A line that cannot be
    corrected is reported and passed through, and the exit status is 1.
    """
    pipeline = load_pipeline("correct", config, vocabulary)
    lines, again = tee(read_lines(source, encoding, "name its encoding with --encoding, such as utf-16 or cp1258"))
    size, failed = batch_size(source), False
    results = pipeline.pipe((line.text for line in again), batch_size=size)
    with writing(output) as stream:
        for number, (result, line) in enumerate(zip(results, lines, strict=True), 1):
            failed |= warn_of_errors(result, number)
            stream.write(f"{line.opening}{result.corrected}{line.ending}".encode())
            if size == 1:
                stream.flush()
        stream.flush()
    if failed:
        raise SystemExit(1)

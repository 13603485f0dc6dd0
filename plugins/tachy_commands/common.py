"""Options and reporting that the commands share."""

import unicodedata
from pathlib import Path

import click

from tachy import Config, Pipeline, Result, Stage

config_option = click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A tachy.toml to read.")
vocabulary_option = click.option(
    "--vocabulary", type=click.Path(path_type=Path), metavar="FILE", help="Your words, sentences or Rasa nlu.yml."
)


def load_pipeline(until: Stage, path: Path | None, vocabulary: Path | None, nlu: Path | None = None) -> Pipeline:
    """An option overrides the setting that it stands for."""
    config = Config.read(path)
    for option, value, plugin, key in (
        ("vocabulary", vocabulary, "spelling", "vocabulary"),
        ("nlu", nlu, "nlu", "model"),
    ):
        if value:
            if config.plugins is not None and plugin not in config.plugins:
                raise click.UsageError(f"--{option} needs the {plugin} plugin, which `plugins` in {path} leaves out")
            config = config.with_settings(plugin, **{key: value.absolute()})
    return Pipeline(config, until=until)


def printable(text: str) -> str:
    """Show control characters as escapes, so that a message cannot drive the terminal."""
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Zl", "Zp") else char for char in text)


def warn_of_errors(result: Result, line: int | None) -> bool:
    """Name a result's errors on standard error, and tell whether it had any."""
    for failure in result.errors:
        place = f"line {line}: " if line else ""
        click.echo(f"Error: {place}{failure.plugin} ({failure.hook}): {printable(failure.message)}", err=True)
    return bool(result.errors)

"""`tachy new-plugin`: a project with one module, an entry point, a test and a README."""

import re
import tomllib
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from string import Template

import click

from tachy import API_VERSION, STAGES

_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*")
_LONGEST_NAME = 60
_HOOKS = [*STAGES, "prepare", "amend", "review"]


@click.command("new-plugin", short_help="Create a plugin project.")
@click.argument("name")
@click.option("--stage", type=click.Choice(_HOOKS), default="correct", show_default=True)
def new_plugin(name: str, stage: str) -> None:
    """Create ./tachy-NAME/, a plugin that is ready to install and test."""
    from importlib.util import find_spec

    name = name.lower().removeprefix("tachy-")
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise click.BadParameter("use letters, digits and hyphens, starting with a letter", param_hint="NAME")
    folder = Path(f"tachy-{name}")
    module = f"tachy_{name.replace('-', '_')}"
    if name in {"plugins", "plugin_paths", *entry_points(group="tachy").names} or find_spec(module):
        raise click.ClickException(f"the name {name!r} is taken; choose another")
    templates = tomllib.loads(files(__package__).joinpath("scaffold.toml").read_text(encoding="utf-8"))
    values = {"name": name, "module": module, "stage": stage, "api_version": API_VERSION, **templates["stages"][stage]}
    try:
        folder.mkdir()
        for file, content in templates["files"].items():
            path = folder / Template(file).substitute(values)
            path.write_text(Template(content).substitute(values), encoding="utf-8")
    except FileExistsError as error:
        raise click.ClickException(f"{folder} exists already") from error
    except OSError as error:
        raise click.ClickException(f"cannot write {folder}: {error.strerror}") from error
    click.echo(f"Created {folder}. Next:\n\n  pip install ./{folder} pytest\n  pytest {folder}\n  tachy plugins")

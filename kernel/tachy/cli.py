"""The `tachy` command: a shell around the commands that plugins provide."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from tachy.config import Config
from tachy.errors import PluginLoadError, TachyError
from tachy.hookspecs import STAGES
from tachy.loading import installed, load_enabled, load_installed, starting


class _Shell(click.Group):
    @cached_property
    def _provided(self) -> dict[str, click.Command]:
        """A broken plugin costs only its own commands here; a pipeline that enables it refuses to start."""
        provided: dict[str, click.Command] = {}
        self._broken = []
        for name, entries in installed().items():
            try:
                plugin = load_installed(name, entries)
                with starting(name):
                    for command in (plugin.call("commands") or ()) if "commands" in plugin.hooks else ():
                        provided.setdefault(command.name, command)
            except PluginLoadError as error:
                self._broken.append(str(error))
        return provided

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list({**self._provided, **self.commands})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self.commands.get(cmd_name) or self._provided.get(cmd_name)
        if command is None:
            for reason in self._broken:
                click.echo(f"Warning: {reason}", err=True)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TachyError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Shell, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tachy")
def main() -> None:
    """Repair a message, cut it into self-contained requests, and understand each one."""


@main.command()
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A tachy.toml to read.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def plugins(config: Path | None, as_json: bool) -> None:
    """List the plugins in running order."""
    enabled = load_enabled(Config.read(config))
    enabled.sort(key=lambda plugin: STAGES.index(plugin.stages[0]) if plugin.stages else len(STAGES))
    stages = {plugin.name: plugin.stages for plugin in enabled}
    entries = installed()
    rows: list[dict[str, Any]] = []
    for name in {**stages, **entries}:
        package = entries[name][0].dist
        origin = {"distribution": package and package.name, "version": package and package.version}
        rows.append({"name": name, "stages": stages.get(name, []), "enabled": name in stages, **origin})
    if as_json:
        click.echo("\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
        return
    table = [("PLUGIN", "STAGES", "FROM", "ENABLED")] + [
        (
            r["name"],
            ", ".join(r["stages"]) or "-",
            f"{r['distribution']} {r['version']}",
            "yes" if r["enabled"] else "no",
        )
        for r in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())

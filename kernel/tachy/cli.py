"""The `tachy` command: a shell around the commands that plugins provide."""

import json
from typing import Any

import click

from tachy.config import Config
from tachy.discovery import discover, load
from tachy.errors import PluginLoadError, TachyError
from tachy.hookspecs import STAGES
from tachy.loading import load_enabled
from tachy.options import config_options, current_config, remembered_options
from tachy.plugin import starting


def _provided(context: click.Context) -> tuple[dict[str, click.Command], list[str]]:
    """The plugins' commands, and why some plugins gave none. A pipeline that enables those refuses to start."""
    if __name__ not in context.meta:
        commands, broken = context.meta[__name__] = dict[str, click.Command](), list[str]()
        found = discover(current_config(context))
        # tachy's own come first, so that no plugin takes a built-in command's name.
        for name in sorted(found, key=lambda name: found[name][0].origin != "tachy"):
            try:
                plugin = load(name, found[name])
                with starting(name):
                    for command in (plugin.call("commands") or ()) if "commands" in plugin.hooks else ():
                        _add(commands, command)
            except PluginLoadError as error:
                broken.append(str(error))
    provided: tuple[dict[str, click.Command], list[str]] = context.meta[__name__]
    return provided


def _add(commands: dict[str, click.Command], command: click.Command) -> None:
    earlier = commands.setdefault(str(command.name), command)
    if earlier is not command and isinstance(earlier, click.Group) and isinstance(command, click.Group):
        merged = {**command.commands, **earlier.commands}
        commands[str(command.name)] = click.Group(command.name, merged, help=earlier.help or command.help)


class _Shell(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({**_provided(ctx)[0], **self.commands})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        commands, broken = _provided(ctx)
        command = self.commands.get(cmd_name) or commands.get(cmd_name)
        for reason in broken if command is None else ():
            click.echo(f"Warning: {reason}", err=True)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except TachyError as error:
            raise click.ClickException(str(error)) from error

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TachyError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Shell, context_settings={"help_option_names": ["-h", "--help"]})
@remembered_options
@click.version_option(package_name="tachy")
def main() -> None:
    """Repair a message, cut it into self-contained requests, and understand each one."""


@main.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@config_options
def plugins(config: Config, as_json: bool) -> None:
    """List the plugins in running order."""
    enabled = {plugin.name: plugin for plugin in load_enabled(config)}
    order = sorted(enabled, key=lambda name: min(map(STAGES.index, enabled[name].stages), default=len(STAGES)))
    sources = discover(config)
    rows: list[dict[str, Any]] = [
        {
            "name": name,
            "stages": enabled[name].stages if name in enabled else [],
            "distribution": sources[name][0].origin,
            "version": sources[name][0].version,
            "enabled": name in enabled,
        }
        for name in dict.fromkeys([*order, *sources])
    ]
    if as_json:
        click.echo("\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
        return
    table = [("PLUGIN", "STAGES", "FROM", "VERSION", "ENABLED")]
    for name, stages, origin, version, is_enabled in map(dict.values, rows):
        table.append((name, ", ".join(stages) or "-", origin, version or "-", "yes" if is_enabled else "no"))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())

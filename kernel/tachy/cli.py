"""The `tachy` command: a shell around the commands that plugins provide."""

import json
from typing import Any, NamedTuple

import click

from tachy.config import Config
from tachy.discovery import contributions, discover
from tachy.errors import PluginLoadError, TachyError
from tachy.hookspecs import MESSAGE_HOOKS
from tachy.loading import load_enabled
from tachy.options import config_options, current_config, remembered_options


class _Provided(NamedTuple):
    """The plugins' commands, and why some plugins gave none. A pipeline that enables those refuses to start."""

    commands: dict[str, click.Command]
    broken: list[PluginLoadError]


def _provided(context: click.Context) -> _Provided:
    if __name__ not in context.meta:
        given, broken = contributions("commands", current_config(context))
        commands: dict[str, click.Command] = {}
        for command in given:
            if isinstance(command, click.Command):
                _add(commands, command)
            else:
                broken.append(PluginLoadError(f"a `commands` hook gave {command!r}, which is not a click command"))
        context.meta[__name__] = _Provided(commands, broken)
    provided: _Provided = context.meta[__name__]
    return provided


def _add(commands: dict[str, click.Command], command: click.Command) -> None:
    """The first command with a name wins, but groups are merged."""
    earlier = commands.setdefault(str(command.name), command)
    if earlier is not command and isinstance(earlier, click.Group) and isinstance(command, click.Group):
        merged = {**command.commands, **earlier.commands}
        commands[str(command.name)] = click.Group(command.name, merged, help=earlier.help or command.help)


class _Shell(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*_provided(ctx).commands, *self.commands})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        provided = _provided(ctx)
        command = self.commands.get(cmd_name) or provided.commands.get(cmd_name)
        if command is None:
            for reason in provided.broken:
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
    rows = _plugin_rows(config)
    if as_json:
        click.echo("\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
        return
    table = [("PLUGIN", "STAGES", "FROM", "VERSION", "ENABLED")]
    for row in rows:
        stages = ", ".join(row["stages"]) or "-"
        enabled = "yes" if row["enabled"] else "no"
        table.append((row["name"], stages, row["distribution"], row["version"] or "-", enabled))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _plugin_rows(config: Config) -> list[dict[str, Any]]:
    """The enabled plugins by their first hook, and then the others."""
    hooks_of = {plugin.name: plugin.message_hooks for plugin in load_enabled(config)}

    def first_hook(name: str) -> int:
        return min(map(MESSAGE_HOOKS.index, hooks_of[name]), default=len(MESSAGE_HOOKS))

    candidates = discover(config)
    disabled = [name for name in candidates if name not in hooks_of]
    return [
        {
            "name": name,
            "stages": hooks_of.get(name, []),
            "distribution": candidates[name][0].origin,
            "version": candidates[name][0].version,
            "enabled": name in hooks_of,
        }
        for name in [*sorted(hooks_of, key=first_hook), *disabled]
    ]

"""The `serve` command."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from tachy import Config
from tachy.options import config_options
from tachy_proxy.deployment import Deployment
from tachy_proxy.settings import ServeSettings
from tachy_toolkit.options import nlu_option, vocabulary_option
from tachy_upstream import UpstreamSettings


@click.command(short_help="Run as a proxy in front of a deployed NLU.")
@click.option("--upstream", metavar="URL", help="The deployed NLU or bot. Without one, the built-in NLU answers.")
@click.option("--host", help="[default: 127.0.0.1]")
@click.option("--port", type=int, help="[default: 8000]")
@click.option("--workers", type=int, metavar="N", help="Processes. The webhook then needs --redis.")
@click.option("--redis", metavar="URL", envvar="TACHY_REDIS", show_envvar=True, help="Share per-sender state here.")
@click.option("--shadow", is_flag=True, default=None, help="Forward everything untouched, and count what would change.")
@click.option("--shadow-log", type=click.Path(dir_okay=False, path_type=Path), help="Also write those results here.")
@nlu_option
@vocabulary_option
@config_options
def serve(config: Config, upstream: str | None, **overrides: Any) -> None:
    """Give a deployed NLU spelling repair and several intents, as a proxy in front of it."""
    from tachy_proxy.server import run

    if overrides["shadow_log"]:
        overrides["shadow_log"] = overrides["shadow_log"].absolute()
    config = config.with_settings("serve", **{key: value for key, value in overrides.items() if value is not None})
    if upstream:
        config = config.with_settings("upstream", url=upstream)
    settings: ServeSettings = config.settings_for("serve", ServeSettings)
    target = config.settings_for("upstream", UpstreamSettings) if "upstream" in config.settings else None
    if settings.shadow_log:
        settings = dataclasses.replace(settings, shadow=True)
    if settings.shadow and not target:
        raise click.UsageError("--shadow needs an --upstream to forward to")
    deployment = Deployment(config, settings, target)
    keeps_senders = deployment.has_webhook or settings.context_turns
    if settings.workers > 1 and keeps_senders and not settings.redis:
        raise click.UsageError(
            "several workers must share each sender's order and session; give --redis URL, "
            "or set `webhook = false` and `context_turns = 0` under [serve]"
        )
    run(deployment)

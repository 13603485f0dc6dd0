"""`tachy fit`, and the plugin that lets the splitter use what it has learned of a bot."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tachy import Message, hookimpl

if TYPE_CHECKING:
    import click


@dataclass(frozen=True)
class FitSettings:
    folder: Path  # from `tachy fit`


class FitPlugin:
    Settings = FitSettings
    opt_in = True
    before = "split"

    @hookimpl
    def setup(self, settings: FitSettings) -> None:
        from tachy_fit.bot import FittedBot
        from tachy_split.bot import BOT

        self._introduction = {BOT: FittedBot(settings.folder)}

    @hookimpl
    def split(self, messages: list[Message]) -> None:
        """It cuts nothing itself."""
        for message in messages:
            message.state.update(self._introduction)

    @hookimpl
    def commands(self) -> "list[click.Command]":
        from tachy_fit.training.command import fit

        return [fit]

"""The `turns` plugin."""

from tachy import Config, Message, Nlu, Query, hookimpl
from tachy_dialogue.turns.settings import TurnsSettings


class TurnsPlugin:
    Settings = TurnsSettings
    opt_in = True
    priority = 810  # after `dialogue` has completed the queries
    needs_intents = False

    @hookimpl
    def setup(self, settings: TurnsSettings, config: Config) -> None:
        from tachy_dialogue.turns.planner import Planner

        self._planner = Planner(settings, config)

    @hookimpl
    def review(self, message: Message, nlu: Nlu) -> list[Query]:
        return self._planner.plan(message, nlu)

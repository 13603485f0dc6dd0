"""Whom a chat is held with: the pipeline alone, or a bot behind the proxy's own webhook."""

import asyncio
import dataclasses
import secrets
from typing import Any

from tachy import Config, Pipeline, Session
from tachy_dialogue import bot_asked, slots_in
from tachy_dialogue.turns.agenda import held_in
from tachy_proxy.deployment import Deployment
from tachy_proxy.settings import ServeSettings
from tachy_proxy.state import State
from tachy_proxy.turns.delivery import Incoming, Outcome
from tachy_proxy.webhook import bot_for
from tachy_upstream import UpstreamSettings

BOTS_LINE = ">"


class Alone:
    def __init__(self, config: Config) -> None:
        self._pipeline = Pipeline(config)
        self._session = Session()

    def answer(self, text: str) -> dict[str, Any]:
        if text.startswith(BOTS_LINE):
            bot_asked(self._session, text.removeprefix(BOTS_LINE).strip())
            return {}
        return self._pipeline.parse(text, session=self._session).to_dict()

    def close(self) -> None:
        self._pipeline.close()


class BeforeBot:
    """No port is opened: each message takes the way that it would on the webhook."""

    def __init__(self, deployment: Deployment) -> None:
        self._sender = f"tachy-chat-{secrets.token_hex(4)}"
        self._runner = asyncio.Runner()
        self._state = State(deployment)
        self._runner.run(self._connect())

    async def _connect(self) -> None:
        self._state.connect()

    def answer(self, text: str) -> dict[str, Any]:
        outcome = self._runner.run(self._deliver(text))
        answer = {"message": text, "sent": outcome.sent, "replies": outcome.said, "held": held_in(outcome.session)}
        state: dict[str, Any] = {"state": {"slots": slots_in(outcome.session)}} if outcome.session else {}
        error = {"error": str(outcome.error)} if outcome.error else {}
        return answer | state | error

    async def _deliver(self, text: str) -> Outcome:
        """Whoever runs the command holds tachy's credentials for the bot."""
        assert self._state.upstream
        bot = bot_for(self._state, self._state.upstream.own_caller, {"sender": self._sender})
        return await self._state.deliveries.deliver(Incoming(text), bot, lambda said: None)

    def close(self) -> None:
        self._runner.run(self._state.close())
        self._runner.close()


def partner_for(config: Config) -> Alone | BeforeBot:
    """An upstream that is only an NLU takes the place of ours, and nobody answers."""
    if "upstream" not in config.settings:
        return Alone(config)
    if "turns" in config.settings:
        config = config.with_settings("turns", burst_seconds=0)  # each line waits for its answer
    served = config.settings_for("serve", ServeSettings)
    settings = dataclasses.replace(served, redis=None, webhook=True, shadow=False, shadow_log=None)
    deployment = Deployment(config, settings, config.settings_for("upstream", UpstreamSettings))
    return BeforeBot(deployment) if deployment.has_webhook else Alone(config)

"""One worker's connection to the upstream, and what it has learned about it."""

import asyncio
import logging
from contextlib import suppress

from tachy_proxy.access import Gate
from tachy_proxy.bots.tracker import Trackers
from tachy_proxy.http import HttpError
from tachy_proxy.loops import LoopCheck
from tachy_upstream import UpstreamError, UpstreamSettings
from tachy_upstream.bodies import check_status
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import named_failures

log = logging.getLogger("tachy")
_REST_HEALTH = "/webhooks/rest/"
_UNTIL_LISTENING = 0.05  # seconds


class Upstream:
    def __init__(self, settings: UpstreamSettings, deployment_id: str) -> None:
        self.client = Client(settings)
        self._canary = LoopCheck(self.client, deployment_id)
        self.loops = self._canary if settings.is_rasa else None
        self.trackers = Trackers(self.client)
        self.parse_gate = Gate(self._canary.probe)
        self.webhook_gate = Gate(self._knock_on_webhook)

    @property
    def own_caller(self) -> Caller:
        return self.client.credentials.own(Caller())

    async def _knock_on_webhook(self, caller: Caller) -> None:
        """Rasa guards no webhook, but a gateway before it may."""
        with named_failures():
            async with self.client.start_get(_REST_HEALTH, caller) as response:
                if 400 <= response.status < 500:
                    await check_status(response)

    async def look_for_loop(self) -> None:
        """One that is found is logged."""
        with suppress(HttpError):
            await self._canary.ensure(self.own_caller)

    async def check_rasa(self, *, takes_turns: bool) -> None:
        """Only warn, since the upstream may start later than we do."""
        await asyncio.sleep(_UNTIL_LISTENING)  # the canary may come back to us
        await self.parse_gate.refusal(Caller())
        await self.look_for_loop()
        if not takes_turns:
            return
        await self.webhook_gate.refusal(Caller())
        try:
            await self.trackers.read("tachy-start-up", Caller())
        except UpstreamError as error:
            log.warning(
                "cannot read the bot's tracker (%s). Until it can be read, the webhook forwards each message "
                "untouched. Start Rasa with --enable-api, and put its --auth-token in %s or its --jwt-secret in %s.",
                error,
                self.client.settings.token_env,
                self.client.settings.jwt_secret_env,
            )

"""Whom a chat is held with: the pipeline alone, or a bot behind the proxy's own webhook."""

import asyncio
import dataclasses
import json
import secrets
from typing import Any

from starlette.requests import Request

from tachy import Config, Pipeline, Session
from tachy_dialogue import bot_asked, slots_in
from tachy_proxy.deployment import Deployment
from tachy_proxy.settings import ServeSettings
from tachy_proxy.state import State
from tachy_proxy.webhook import webhook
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
    """No port is opened: each message is handed to the webhook's handler."""

    def __init__(self, deployment: Deployment) -> None:
        self._sender = f"tachy-chat-{secrets.token_hex(4)}"
        self._runner = asyncio.Runner()
        self._state = State(deployment)
        self._runner.run(self._connect())

    async def _connect(self) -> None:
        self._state.connect()

    def answer(self, text: str) -> dict[str, Any]:
        return self._runner.run(self._answer(text))

    async def _answer(self, text: str) -> dict[str, Any]:
        response = await webhook(self._state, self._request(text))
        content = json.loads(bytes(response.body))
        answer: dict[str, Any] = {"replies": content}
        if not isinstance(content, list):
            answer = {"replies": content.get("replies", []), "errors": [{"message": content.get("error")}]}
        opened = await self._state.senders.open_session(self._sender)
        if opened.session and "dialogue" in self._state.preprocessor.pipeline.names("review"):
            answer["state"] = {"slots": slots_in(opened.session)}
        return answer

    def _request(self, text: str) -> Request:
        async def receive() -> dict[str, Any]:
            return {"type": "http.request", "body": json.dumps({"sender": self._sender, "message": text}).encode()}

        # Whoever runs the command holds tachy's token, and so may use its credentials for the bot.
        token = self._state.settings.token
        headers = [(b"authorization", f"Bearer {token}".encode())] if token and not self._state.is_rasa else []
        scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}
        return Request(scope | {"client": ("127.0.0.1", 0)}, receive)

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

"""A Rasa, through its REST channel."""

from collections.abc import AsyncIterator
from typing import Any

import aiohttp

from tachy_proxy.bots.tracker import Trackers
from tachy_proxy.http import encode
from tachy_proxy.turns.bot import Bot, Said, Status, Turn
from tachy_upstream import UpstreamError
from tachy_upstream.bodies import check_status, decode, read_body, read_lines
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import CutOffError, Pairs, named_failures

WEBHOOK = "/webhooks/rest/webhook"
_NOT_MESSAGES = "the upstream's reply is not a list of messages"


class RasaBot(Bot):
    """Each turn is the caller's own request, with another `message`."""

    def __init__(
        self, client: Client, trackers: Trackers, caller: Caller, body: dict[str, Any], query: str, *, is_streamed: bool
    ) -> None:
        self._client = client
        self._trackers = trackers
        self._caller = caller
        self._body = body
        self._url = client.url(WEBHOOK, query)
        self._is_streamed = is_streamed
        self.headers: Pairs = ()  # of Rasa's first answer

    async def status(self) -> Status:
        try:
            status, self.form = await self._trackers.read(self.sender, self._caller)
        except UpstreamError:
            return Status.UNKNOWN
        return status

    async def send(self, turn: Turn) -> AsyncIterator[Said]:
        body = encode(self._body | {"message": turn.text, "metadata": turn.metadata(self._body.get("metadata"))})
        headers = [*self._caller.headers, ("Content-Type", "application/json")]
        client = self._client
        with named_failures():
            async with client.session.post(
                self._url, data=body, headers=headers, allow_redirects=False, timeout=client.turn_timeout
            ) as response:
                await check_status(response)
                self.headers = self.headers or list(response.headers.items())
                async for said in self._replies(response):
                    if not isinstance(said, dict):
                        raise CutOffError(_NOT_MESSAGES)
                    yield said

    async def _replies(self, response: aiohttp.ClientResponse) -> AsyncIterator[Any]:
        if self._is_streamed:
            async for line in read_lines(response):
                yield decode(line)
            return
        replies = decode(await read_body(response))
        if not isinstance(replies, list):
            raise CutOffError(_NOT_MESSAGES)
        for said in replies:
            yield said

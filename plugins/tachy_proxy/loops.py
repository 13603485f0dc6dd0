"""Notice a Rasa whose `nlu:` endpoint is this proxy. It relays no headers, so only a text can come back to us."""

import asyncio
import logging
import time
from typing import Any

from tachy_proxy.http import VIA, HttpError
from tachy_upstream import UpstreamError
from tachy_upstream.client import Caller, Client

log = logging.getLogger("tachy")
LOOP = "the upstream sends its messages back to tachy; point --upstream at a Rasa that has no `nlu:` endpoint"
RECHECK_SECONDS = 10


class LoopCheck:
    def __init__(self, client: Client, deployment: str) -> None:
        self._client, self._canary = client, f"tachy canary {deployment}"
        self._lock, self._due = asyncio.Lock(), 0.0
        self.is_looping = False

    def answer_to(self, text: str) -> dict[str, Any] | None:
        """What to answer if the text is our canary. The mark travels back to whichever worker sent it."""
        if text != self._canary:
            return None
        return {"text": text, "intent": {"name": None, "confidence": 0.0}, "entities": [], "tachy_loop": text}

    def rearm(self) -> None:
        """An upstream that went away may come back with another configuration."""
        self._due = min(self._due, time.monotonic() + 1)

    async def ensure(self, caller: Caller) -> None:
        """Raise if the upstream loops. It is asked until it has answered once, and again while it loops."""
        if time.monotonic() >= self._due:
            async with self._lock:
                if time.monotonic() >= self._due:
                    await self._probe(caller._replace(headers=[(k, v) for k, v in caller.headers if k != VIA]))
        if self.is_looping:
            raise HttpError(502, LOOP)

    async def _probe(self, caller: Caller) -> None:
        try:
            reply = (await self._client.ask(self._canary, caller)).reply
        except UpstreamError as error:
            if error.status == 504:
                self._due = time.monotonic() + RECHECK_SECONDS  # or every request would queue behind a probe
            return
        self.is_looping = isinstance(reply, dict) and reply.get("tachy_loop") == self._canary
        self._due = time.monotonic() + RECHECK_SECONDS if self.is_looping else float("inf")
        if self.is_looping:
            log.error(LOOP)

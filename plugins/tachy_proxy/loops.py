"""Notice a Rasa whose `nlu:` endpoint is this proxy. It relays no headers, so only a text can come back to us."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from typing import Any

from tachy_proxy.http import VIA, HttpError
from tachy_upstream import UpstreamError
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller

log = logging.getLogger("tachy")
_LOOP = "the upstream sends its messages back to tachy; point --upstream at a Rasa that has no `nlu:` endpoint"
_RECHECK_SECONDS = 10
_AFTER_FAILURE_SECONDS = 1


class LoopCheck:
    def __init__(self, client: Client, deployment: str) -> None:
        self._client = client
        self._canary = f"tachy canary {deployment}"
        self._lock = asyncio.Lock()
        self._next_probe = 0.0
        self.is_looping = False

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_probe

    def answer_to(self, text: str) -> dict[str, Any] | None:
        """What to answer if the text is our canary. The mark travels back to whichever worker sent it."""
        if text != self._canary:
            return None
        return {"text": text, "intent": {"name": None, "confidence": 0.0}, "entities": [], "tachy_loop": text}

    def rearm(self) -> None:
        """An upstream that went away may come back with another configuration."""
        self._next_probe = min(self._next_probe, time.monotonic() + _AFTER_FAILURE_SECONDS)

    async def ensure(self, caller: Caller) -> None:
        """Raise if the upstream loops. It is asked until it has answered once, and again while it loops."""
        if self.is_due:
            async with self._lock:
                if self.is_due:
                    with suppress(UpstreamError):
                        await self.probe(caller)
        if self.is_looping:
            raise HttpError(502, _LOOP)

    async def probe(self, caller: Caller) -> None:
        """Send the canary. Raises UpstreamError."""
        unmarked = [(name, value) for name, value in caller.headers if name != VIA]
        try:
            answer = await self._client.ask(self._canary, caller._replace(headers=unmarked, extra_body=None))
        except UpstreamError as error:
            if error.status == 504:  # or every request would queue behind a probe
                self._next_probe = time.monotonic() + _RECHECK_SECONDS
            raise
        self.is_looping = isinstance(answer.reply, dict) and answer.reply.get("tachy_loop") == self._canary
        self._next_probe = math.inf
        if self.is_looping:
            self._next_probe = time.monotonic() + _RECHECK_SECONDS
            log.error(_LOOP)

"""Stands between one channel and Rasa."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Any
from weakref import WeakValueDictionary

import aiohttp

from tachy_channel.bot import Bot, OnNewMessage
from tachy_channel.exchange import Exchange
from tachy_channel.line import Line, TachyDownError, TachySilentError
from tachy_channel.message_ids import forget_request, message_id, note_request
from tachy_channel.settings import Settings

log = logging.getLogger("tachy_channel")
_REST_SECONDS = 3  # for which a silent tachy is not tried again, so that messages do not queue for it


class Relay:
    def __init__(self, settings: Settings, channel: str, on_new_message: OnNewMessage) -> None:
        self._settings = settings
        self._channel = channel
        self._to_rasa = on_new_message
        self._app: Any = None
        self._session: aiohttp.ClientSession | None = None
        self._opening_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Future[None]] = set()
        self._next_try = 0.0
        self._is_down = False

    def attach(self, blueprint: Any) -> None:
        blueprint.listener("before_server_start")(self.start)
        blueprint.listener("after_server_stop")(self.stop)
        blueprint.middleware("request")(note_request)
        blueprint.middleware("response")(forget_request)

    async def start(self, app: Any, loop: Any = None) -> None:
        self._app = app
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))

    async def stop(self, app: Any, loop: Any = None) -> None:
        if self._session:
            await self._session.close()

    async def on_new_message(self, message: Any) -> None:
        """It runs to its end even if the platform hangs up, which would otherwise cancel it between two turns."""
        if not isinstance(message.text, str) or not message.text or message.parse_data:
            await self._to_rasa(message)
            return
        task = asyncio.ensure_future(self._relay(message))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.shield(task)

    async def _relay(self, message: Any) -> None:
        assert self._session
        exchange = Exchange(Bot(self._app.ctx.agent, self._to_rasa, message), self._settings, message.text)
        line = Line(self._session, self._settings)
        try:
            if await self._open(line, message):
                await exchange.obey(line)
        except TachyDownError as error:
            self._note_down(error)
        except Exception:
            log.exception("what answers at tachy's url is not understood")
        finally:
            line.close()
        await exchange.conclude()
        if exchange.turn_error:
            raise exchange.turn_error

    async def _open(self, line: Line, message: Any) -> bool:
        """One sender's messages reach tachy in order."""
        opening = {"sender": message.sender_id, "text": message.text, "channel": self._channel}
        lock = self._opening_locks.setdefault(message.sender_id, asyncio.Lock())
        async with lock:
            if time.monotonic() < self._next_try:
                return False
            await line.open({**opening, "id": message_id(message)})
        if self._is_down:
            log.warning("tachy is back")
        self._is_down = False
        return True

    def _note_down(self, error: TachyDownError) -> None:
        if isinstance(error, TachySilentError):
            self._next_try = time.monotonic() + _REST_SECONDS
        if not self._is_down:
            log.warning("%s goes on without tachy, since %s", self._channel, error)
        self._is_down = True

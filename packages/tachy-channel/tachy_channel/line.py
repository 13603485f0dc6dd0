"""The WebSocket to tachy, for one message."""

from __future__ import annotations

import asyncio
import json
from typing import Any, Awaitable, TypeVar

import aiohttp

from tachy_channel.settings import Settings

Value = TypeVar("Value")
_TICKS = 20


class TachyDownError(Exception):
    """The message says why, and holds no token or text."""


class TachySilentError(TachyDownError):
    pass


class Line:
    def __init__(self, session: aiohttp.ClientSession, settings: Settings) -> None:
        self._session = session
        self._settings = settings
        self._orders: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._reading: asyncio.Future[None] | None = None

    async def open(self, opening: dict[str, Any]) -> None:
        """It returns once tachy has put the message in its sender's line."""
        settings = self._settings
        url = settings.url.rstrip("/") + "/v1/channel"
        headers = {"Authorization": f"Bearer {settings.token}"} if settings.token else {}
        try:
            self._socket = await self._in_time(self._session.ws_connect(url, headers=headers, max_msg_size=0))
        except aiohttp.WSServerHandshakeError as error:
            raise TachyDownError(f"it answered {error.status}; check the url, and TACHY_TOKEN on both sides") from error
        except (aiohttp.ClientError, OSError) as error:
            raise TachyDownError(f"it cannot be reached ({type(error).__name__})") from error
        self._reading = asyncio.ensure_future(self._read())
        await self.send(opening)
        await self.next_order()

    async def send(self, value: dict[str, Any]) -> None:
        try:
            await self._socket.send_str(json.dumps(value, default=str))
        except (aiohttp.ClientError, OSError) as error:
            raise TachyDownError("it hung up") from error

    async def next_order(self) -> dict[str, Any]:
        order = await self._in_time(self._orders.get())
        if order is None:
            raise TachyDownError("it hung up")
        return order

    def close(self) -> None:
        """It does not wait, since a frozen tachy would never agree."""
        if self._reading:
            self._reading.cancel()

    async def _read(self) -> None:
        """Always, even during a long turn, since only reading answers the server's pings."""
        try:
            async for frame in self._socket:
                if frame.type is not aiohttp.WSMsgType.TEXT:
                    break
                self._orders.put_nowait(json.loads(frame.data))
        finally:
            self._orders.put_nowait(None)
            await self._socket.close()

    async def _in_time(self, work: Awaitable[Value]) -> Value:
        """Time is counted in ticks: Rasa blocks its event loop while it predicts, which is not tachy's silence."""
        task = asyncio.ensure_future(work)
        for _ in range(_TICKS):
            await asyncio.wait([task], timeout=self._settings.timeout / _TICKS)
            if task.done():
                return task.result()
        task.cancel()
        raise TachySilentError(f"it was silent for {self._settings.timeout} seconds")

"""The client for hooks, which are plain functions."""

import asyncio
import threading
import weakref
from concurrent.futures import wait

from tachy import Understanding
from tachy_upstream.client import Caller, Client
from tachy_upstream.settings import UpstreamSettings


class BlockingClient:
    """Keeps an event loop in a thread of its own, so it can be called from any thread or from inside another loop."""

    def __init__(self, settings: UpstreamSettings) -> None:
        async def connect() -> Client:
            return Client(settings)

        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=[self._loop], daemon=True).start()
        clients: list[Client] = []
        weakref.finalize(self, _close, self._loop, clients)
        self._client = asyncio.run_coroutine_threadsafe(connect(), self._loop).result()
        self._caller = Caller(settings.token)
        clients.append(self._client)

    def understand(self, text: str) -> Understanding:
        answer = asyncio.run_coroutine_threadsafe(self._client.ask(text, self._caller), self._loop)
        return answer.result().understanding


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


def _close(loop: asyncio.AbstractEventLoop, clients: list[Client]) -> None:
    async def close() -> None:
        for client in clients:
            await client.session.close()

    closing = asyncio.run_coroutine_threadsafe(close(), loop)
    closing.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))
    wait([closing], timeout=1)

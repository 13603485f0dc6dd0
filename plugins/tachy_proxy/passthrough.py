"""Hand every other request and WebSocket to the upstream as it is."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import unquote

import aiohttp
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response, StreamingResponse
from starlette.websockets import WebSocket, WebSocketDisconnect
from yarl import URL

from tachy import TachyError
from tachy_proxy.http import HttpError, read_body, relayed_headers, with_headers
from tachy_proxy.state import State
from tachy_upstream.client import Client, named_failures

LONGEST_SILENCE = 3600  # seconds; Rasa answers /model/train only when it has finished
_OF_HANDSHAKE = [f"sec-websocket-{name}" for name in ("key", "version", "extensions", "protocol")]


def _target(state: State, request: HTTPConnection) -> tuple[Client, URL]:
    if not (state.client and state.is_rasa):
        raise HttpError(404, "no such route; only a Rasa --upstream has more than /model/parse and /v1/parse")
    path = request.scope["raw_path"].decode("latin-1")
    if not path.startswith("/") or ".." in unquote(path).split("/"):
        raise HttpError(400, "the path must start with / and cannot hold ..")
    return state.client, state.client.url(path, request.scope["query_string"].decode("latin-1"))


async def pass_request(state: State, request: Request) -> Response:
    client, url = _target(state, request)
    headers, body = (
        relayed_headers(request, state.id, ["content-length"]),
        await read_body(request, state.settings.max_body),
    )
    with named_failures():
        response = await client.session.request(
            request.method,
            url,
            data=body or None,
            headers=headers,
            allow_redirects=False,
            auto_decompress=False,
            skip_auto_headers=["accept", "accept-encoding", "content-type", "user-agent"],
            timeout=aiohttp.ClientTimeout(sock_connect=client.settings.timeout, sock_read=LONGEST_SILENCE),
        )

    async def chunks() -> AsyncIterator[bytes]:
        async with response:
            with named_failures():
                async for chunk in response.content.iter_any():
                    yield chunk

    own = str(client.base)
    relayed = [
        (k, v.removeprefix(own) or "/") if k.lower() == "location" else (k, v) for k, v in response.headers.items()
    ]
    return with_headers(StreamingResponse(chunks(), response.status), relayed, without=())


async def pass_socket(state: State, socket: WebSocket) -> None:
    try:
        client, url = _target(state, socket)
        headers = relayed_headers(socket, state.id, _OF_HANDSHAKE)
        with named_failures():
            far = await client.session.ws_connect(url, headers=headers, protocols=socket.scope.get("subprotocols", ()))
    except TachyError:
        await socket.close(1011)
        return
    async with far:
        await socket.accept(far.protocol)
        pumps = [asyncio.create_task(pump(socket, far)) for pump in (_upward, _downward)]
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        for pump in pumps:
            pump.cancel()
        await asyncio.gather(*pumps, return_exceptions=True)


async def _upward(socket: WebSocket, far: aiohttp.ClientWebSocketResponse) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        await (far.send_bytes(message["bytes"]) if message.get("text") is None else far.send_str(message["text"]))
    await far.close(code=_sendable(message.get("code")))


async def _downward(socket: WebSocket, far: aiohttp.ClientWebSocketResponse) -> None:
    async for message in far:
        if message.type is aiohttp.WSMsgType.TEXT:
            await socket.send_text(message.data)
        elif message.type is aiohttp.WSMsgType.BINARY:
            await socket.send_bytes(message.data)
    with suppress(WebSocketDisconnect):
        await socket.close(_sendable(far.close_code))


def _sendable(code: int | None) -> int:
    """1005 and 1006 describe a close, and may not be sent in one."""
    return 1000 if code in (None, 0, 1005) else 1011 if code == 1006 else int(code or 0)

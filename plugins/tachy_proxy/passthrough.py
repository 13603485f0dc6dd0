"""Hand a request or a WebSocket to Rasa as it is."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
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
from tachy_upstream.client import Client
from tachy_upstream.errors import named_failures

_OF_HANDSHAKE = [f"sec-websocket-{name}" for name in ("key", "version", "extensions", "protocol")]
_ADDED_BY_AIOHTTP = ["accept", "accept-encoding", "content-type", "user-agent"]
# WebSocket close codes. The last two describe a close, and may not be sent in one.
_NORMAL = 1000
_SERVER_ERROR = 1011
_NO_CODE = 1005
_BROKEN = 1006


async def pass_request(state: State, request: Request) -> Response:
    return await relay(state, request, await read_body(request, state.settings.max_body))


def _target(state: State, request: HTTPConnection) -> tuple[Client, URL]:
    if not (state.upstream and state.is_rasa):
        raise HttpError(404, "no such route; only a Rasa --upstream is handed the routes that are not tachy's")
    path = request.scope["raw_path"].decode("latin-1")
    if not path.startswith("/") or ".." in unquote(path).split("/"):
        raise HttpError(400, "the path must start with / and cannot hold ..")
    client = state.upstream.client
    return client, client.url(path, request.scope["query_string"].decode("latin-1"))


async def relay(state: State, request: Request, body: bytes | AsyncIterable[bytes]) -> Response:
    client, url = _target(state, request)
    with named_failures():
        response = await client.session.request(
            request.method,
            url,
            data=body or None,
            headers=relayed_headers(request, state.id, ["content-length"] if isinstance(body, bytes) else []),
            allow_redirects=False,
            auto_decompress=False,
            skip_auto_headers=_ADDED_BY_AIOHTTP,
            # Rasa answers a turn, or /model/train, only when it has finished.
            timeout=aiohttp.ClientTimeout(sock_connect=client.connect_seconds, sock_read=client.settings.turn_timeout),
        )

    async def chunks() -> AsyncIterator[bytes]:
        async with response:
            with named_failures():
                async for chunk in response.content.iter_any():
                    yield chunk

    headers = []
    for name, value in response.headers.items():
        if name.lower() == "location":  # so that the caller comes back through us
            value = value.removeprefix(str(client.base)) or "/"
        headers.append((name, value))
    return with_headers(StreamingResponse(chunks(), response.status), headers, without=())


async def pass_socket(state: State, socket: WebSocket) -> None:
    try:
        client, url = _target(state, socket)
        headers = relayed_headers(socket, state.id, _OF_HANDSHAKE)
        with named_failures():
            far = await client.session.ws_connect(url, headers=headers, protocols=socket.scope.get("subprotocols", ()))
    except TachyError:
        await socket.close(_SERVER_ERROR)
        return
    async with far:
        await socket.accept(far.protocol)
        pumps = [asyncio.create_task(pump(socket, far)) for pump in (_upward, _downward)]
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        for pump in pumps:
            pump.cancel()
        await asyncio.gather(*pumps, return_exceptions=True)


async def _upward(socket: WebSocket, far: aiohttp.ClientWebSocketResponse) -> None:
    while True:
        message = await socket.receive()
        if message["type"] != "websocket.receive":
            await far.close(code=_sendable(message.get("code")))
            return
        if message.get("text") is None:
            await far.send_bytes(message["bytes"])
        else:
            await far.send_str(message["text"])


async def _downward(socket: WebSocket, far: aiohttp.ClientWebSocketResponse) -> None:
    async for message in far:
        if message.type is aiohttp.WSMsgType.TEXT:
            await socket.send_text(message.data)
        elif message.type is aiohttp.WSMsgType.BINARY:
            await socket.send_bytes(message.data)
    with suppress(WebSocketDisconnect):
        await socket.close(_sendable(far.close_code))


def _sendable(code: int | None) -> int:
    if not code or code == _NO_CODE:
        return _NORMAL
    return _SERVER_ERROR if code == _BROKEN else int(code)

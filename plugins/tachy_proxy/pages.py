"""The routes that tell about tachy itself: health, metrics and the files that it serves."""

import base64
import hashlib
import re
from collections.abc import Awaitable, Callable
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tachy_proxy.access import shows_token
from tachy_proxy.http import HttpError, json_response
from tachy_proxy.state import State
from tachy_proxy.store.base import StoreError

Handler = Callable[[State, Request], Awaitable[Response]]
_INLINE = re.compile(r"<(script|style)>(.*?)</\1>", re.DOTALL)
_PAGE_RULES = ["default-src 'none'", "connect-src 'self'", "img-src data:", "frame-ancestors 'none'"]


async def live(state: State, request: Request) -> Response:
    """Whether it takes messages, which it does even without Redis."""
    if state.is_stopping:
        raise HttpError(503, "tachy is stopping")
    return json_response({"status": "ok"})


async def health(state: State, request: Request) -> Response:
    """Whether it does its whole job."""
    upstream = state.upstream
    if upstream and upstream.loops and upstream.loops.is_looping:
        await upstream.loops.ensure(upstream.own_caller)
    try:
        await state.store.check()
    except StoreError as error:
        raise HttpError(503, f"{error}; messages go to the bot untouched") from error
    return await live(state, request)


async def metrics(state: State, request: Request) -> Response:
    shows_token(request, state.settings.token)
    return Response(state.metrics.page(), media_type="text/plain; version=0.0.4")


async def to_playground(state: State, request: Request) -> Response:
    return RedirectResponse("playground")


def openapi() -> Handler:
    return static(files(__package__).joinpath("openapi.json").read_text(encoding="utf-8"), "application/json")


def static(content: str, media_type: str) -> Handler:
    """A page may run only its own inline script and style, and talk only to us."""
    rules = list(_PAGE_RULES)
    for tag, inline in _INLINE.findall(content):
        digest = hashlib.sha256(inline.encode()).digest()
        rules.append(f"{tag}-src 'sha256-{base64.b64encode(digest).decode()}'")

    async def handler(state: State, request: Request) -> Response:
        return Response(content, media_type=media_type, headers={"Content-Security-Policy": "; ".join(rules)})

    return handler

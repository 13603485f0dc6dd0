"""The routes."""

import asyncio
import base64
import hashlib
import logging
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.resources import files

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from tachy import TachyError
from tachy_proxy.deployment import Deployment
from tachy_proxy.http import HttpError, error_response, json_response
from tachy_proxy.loops import LoopCheck
from tachy_proxy.parsing import model_parse, own_parse
from tachy_proxy.passthrough import pass_request, pass_socket
from tachy_proxy.state import State
from tachy_proxy.tracker import read_tracker
from tachy_proxy.webhook import PATH, webhook
from tachy_upstream import UpstreamError
from tachy_upstream.client import Caller, Client

log = logging.getLogger("tachy")
Handler = Callable[[State, Request], Awaitable[Response]]
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


def build_app(deployment: Deployment) -> Starlette:
    state = State(deployment)

    def route(path: str, handler: Handler, *methods: str) -> Route:
        name = "other" if "{" in path else path.rstrip("/")
        seconds = state.metrics.seconds.labels(name)

        async def endpoint(request: Request) -> Response:
            started = time.perf_counter()
            try:
                response = await handler(state, request)
            except TachyError as error:
                response = error_response(error)
                if isinstance(error, UpstreamError) and error.status >= 500:
                    log.warning("%s: %s", name, error)
            except ClientDisconnect:
                response = Response(status_code=400)
            state.metrics.requests.labels(name, response.status_code).inc()
            seconds.observe(time.perf_counter() - started)
            return response

        return Route(path, endpoint, methods=methods)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        state.connect()
        greeting = asyncio.create_task(_greet(state))
        yield
        greeting.cancel()
        await state.close()

    posts: dict[str, Handler] = {"/model/parse": model_parse, "/v1/parse": own_parse}
    if state.is_rasa and state.settings.webhook:
        posts[PATH] = webhook
    routes = [
        *(route(path + slash, handler, "POST") for path, handler in posts.items() for slash in ("", "/")),
        route("/health", _health, "GET"),
        route("/metrics", _metrics, "GET"),
        route("/playground", _static("playground.html", "text/html"), "GET"),
        route("/openapi.json", _static("openapi.json", "application/json"), "GET"),
        route("/{path:path}", pass_request, *_METHODS),
        WebSocketRoute("/{path:path}", partial(pass_socket, state)),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


async def _greet(state: State) -> None:
    settings, client = state.settings, state.client
    behind = client.settings.url if client else "the built-in NLU"
    log.info(
        "serving http://%s:%d in front of %s%s", settings.host, settings.port, behind, " (shadow)" * settings.shadow
    )
    if client and state.loops:
        await _check_rasa(client, state.loops, has_webhook=settings.webhook)
    log.info("start-up checks are done")


async def _check_rasa(client: Client, loops: LoopCheck, *, has_webhook: bool) -> None:
    """Only warn, since the upstream may start later than we do."""
    await asyncio.sleep(0.05)  # the canary may come back to us, so we must be listening
    caller = Caller(client.settings.token)
    with suppress(HttpError):
        await loops.ensure(caller)
    try:
        if has_webhook:
            await read_tracker(client, "tachy-start-up", caller)
    except UpstreamError as error:
        log.warning(
            "cannot read the bot's tracker (%s). Until it can be read, the webhook forwards each message untouched. "
            "Start Rasa with --enable-api, and put its --auth-token in %s.",
            error,
            client.settings.token_env,
        )


async def _health(state: State, request: Request) -> Response:
    if state.loops and state.loops.is_looping and state.client:
        await state.loops.ensure(Caller(state.client.settings.token))
    return json_response({"status": "ok"})


async def _metrics(state: State, request: Request) -> Response:
    state.authenticates(request)
    return Response(state.metrics.page(), media_type="text/plain; version=0.0.4")


def _static(name: str, media_type: str) -> Handler:
    """A page may run only its own inline script and style, and talk only to us."""
    content = files(__package__).joinpath(name).read_text(encoding="utf-8")
    rules = ["default-src 'none'", "connect-src 'self'", "img-src data:", "frame-ancestors 'none'"]
    for tag, inline in re.findall(r"<(script|style)>(.*?)</\1>", content, re.DOTALL):
        rules.append(f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'")

    async def handler(state: State, request: Request) -> Response:
        return Response(content, media_type=media_type, headers={"Content-Security-Policy": "; ".join(rules)})

    return handler

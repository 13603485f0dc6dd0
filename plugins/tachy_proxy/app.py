"""The routes, and the start and end of a worker."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from tachy import TachyError
from tachy_proxy import pages
from tachy_proxy.bots.rasa import WEBHOOK
from tachy_proxy.channel import CHANNEL, channel
from tachy_proxy.deployment import Deployment
from tachy_proxy.http import error_response
from tachy_proxy.pages import Handler
from tachy_proxy.parsing import model_parse, own_parse
from tachy_proxy.passthrough import pass_request, pass_socket
from tachy_proxy.playground.page import playground_page
from tachy_proxy.playground.routes import preview, send
from tachy_proxy.state import State
from tachy_proxy.transparent import observed_parse, observed_webhook, pass_any_size
from tachy_proxy.webhook import webhook
from tachy_upstream import UpstreamError

log = logging.getLogger("tachy")
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
_ANY_PATH = "/{path:path}"


def build_app(deployment: Deployment) -> Starlette:
    state = State(deployment)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        state.connect()
        _finish_turns_before_stopping(state)
        greeting = asyncio.create_task(_greet(state, deployment))
        yield
        greeting.cancel()
        await state.close()

    return Starlette(routes=_routes(state, deployment), lifespan=lifespan)


def _routes(state: State, deployment: Deployment) -> list[BaseRoute]:
    is_transparent = deployment.is_rasa and deployment.settings.shadow
    posts: dict[str, Handler] = {}
    if deployment.has_webhook:
        posts[WEBHOOK] = observed_webhook if is_transparent else webhook
    posts["/model/parse"] = observed_parse if is_transparent else model_parse
    posts["/v1/parse"] = own_parse
    posts["/playground/preview"] = partial(preview, has_bot=deployment.has_webhook)
    posts["/playground/send"] = partial(send, has_bot=deployment.has_webhook)
    gets: dict[str, Handler] = {
        "/health": pages.health,
        "/health/live": pages.live,
        "/metrics": pages.metrics,
        "/playground": pages.static(playground_page(has_bot=deployment.has_webhook), "text/html"),
        "/openapi.json": pages.openapi(),
    }
    if not deployment.is_rasa:  # Rasa has a page of its own there
        gets["/"] = pages.to_playground
    routes: list[BaseRoute] = []
    for path, handler in posts.items():
        routes += [_route(state, path, handler, ["POST"]), _route(state, f"{path}/", handler, ["POST"])]
    routes += [_route(state, path, handler, ["GET"]) for path, handler in gets.items()]
    routes.append(_route(state, _ANY_PATH, pass_any_size if is_transparent else pass_request, _METHODS))
    routes.append(WebSocketRoute(CHANNEL, partial(channel, state)))
    routes.append(WebSocketRoute(_ANY_PATH, partial(pass_socket, state)))
    return routes


def _route(state: State, path: str, handler: Handler, methods: list[str]) -> Route:
    label = "other" if path in (_ANY_PATH, "/") else path.rstrip("/")
    seconds = state.metrics.seconds.labels(label)

    async def endpoint(request: Request) -> Response:
        started = time.perf_counter()
        try:
            response = await handler(state, request)
        except TachyError as error:
            response = error_response(error)
            if isinstance(error, UpstreamError) and error.status >= 500:
                log.warning("%s: %s", label, error)
        except ClientDisconnect:
            response = Response(status_code=400)
        state.metrics.requests.labels(label, response.status_code).inc()
        seconds.observe(time.perf_counter() - started)
        return response

    return Route(path, endpoint, methods=methods)


def _finish_turns_before_stopping(state: State) -> None:
    """uvicorn's own stop would cut the channels' sockets at once, and a long turn's caller after a minute."""
    stop_server = signal.getsignal(signal.SIGTERM)
    if not callable(stop_server):
        return
    loop = asyncio.get_running_loop()

    def on_signal(number: int, frame: FrameType | None) -> None:
        finished = asyncio.run_coroutine_threadsafe(state.finish_work(), loop)
        finished.add_done_callback(lambda _: stop_server(number, None))

    signal.signal(signal.SIGTERM, on_signal)


async def _greet(state: State, deployment: Deployment) -> None:
    settings = deployment.settings
    behind = deployment.upstream.url if deployment.upstream else "the built-in NLU"
    mode = " (shadow)" if settings.shadow else ""
    log.info("serving %s in front of %s%s", _address(settings.host, settings.port), behind, mode)
    browsable_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    log.info("try it at %s/playground", _address(browsable_host, settings.port))
    if state.upstream and deployment.is_rasa:
        await state.upstream.check_rasa(takes_turns=settings.webhook and not settings.shadow)
    log.info("start-up checks are done")


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

"""Start the server, in one process or several."""

import base64
import gc
import logging
import os
import pickle
import socket
import tempfile
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn

from tachy import TachyError
from tachy_proxy.app import build_app
from tachy_proxy.deployment import Deployment
from tachy_proxy.metrics import SHARED_FOLDER
from tachy_proxy.shadow_log import ShadowLog
from tachy_upstream.credentials import Credentials

if TYPE_CHECKING:
    from starlette.types import ASGIApp

_HANDOVER = "TACHY_DEPLOYMENT"  # uvicorn's workers are new interpreters, and get their settings from here
_KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's usual minute
_GRACE_SECONDS = 330  # at a stop, for requests that pass through; Rasa gives an action five minutes
_MOST_FILES = 65_536
log = logging.getLogger("tachy")


def run(deployment: Deployment) -> None:
    settings = deployment.settings
    _check(deployment)
    _allow_many_connections()
    with tempfile.TemporaryDirectory(prefix="tachy-metrics-") as metrics:
        app: ASGIApp | str = f"{__name__}:{worker_app.__name__}"
        if settings.workers > 1:
            deployment.new_pipeline().close()  # uvicorn would restart a failing worker for ever
            os.environ[SHARED_FOLDER] = metrics
            os.environ[_HANDOVER] = base64.b64encode(pickle.dumps(deployment)).decode()
        else:
            app = _app(deployment)
        uvicorn.run(
            app,
            factory=settings.workers > 1,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            log_level="warning",
            access_log=False,  # a URL may hold a token or a message
            server_header=False,
            ws_max_size=settings.max_body,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )


def _allow_many_connections() -> None:
    """Each waiting sender holds two sockets, and the usual allowance is 1,024 files."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MOST_FILES if most == resource.RLIM_INFINITY else min(most, _MOST_FILES)
        if 0 <= allowed < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _check(deployment: Deployment) -> None:
    settings = deployment.settings
    if deployment.upstream:
        if not deployment.upstream.url:
            raise TachyError("[upstream] needs a `url`; set it, or give --upstream")
        deployment.upstream.nlu_mapping()
        Credentials(deployment.upstream)
    if settings.shadow_log:
        ShadowLog(settings.shadow_log).close()
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise TachyError(f"cannot listen on {settings.host}:{settings.port}: {error.strerror}") from error
    if settings.redis:
        import redis

        try:
            with redis.Redis.from_url(settings.redis, socket_timeout=5) as server:
                server.ping()
        except (redis.RedisError, ValueError) as error:
            raise TachyError(f"cannot use Redis: {error}") from error


def worker_app() -> "ASGIApp":
    return _app(pickle.loads(base64.b64decode(os.environ[_HANDOVER])))


def _app(deployment: Deployment) -> "ASGIApp":
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    app = build_app(deployment)
    gc.freeze()  # or the collector would walk the models again and again, while a message waits
    return app

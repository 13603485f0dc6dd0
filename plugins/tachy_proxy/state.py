"""What one worker holds."""

import asyncio
import hmac
from collections.abc import Coroutine
from typing import Any

from starlette.requests import Request

from tachy_proxy.asking import UpstreamNlu
from tachy_proxy.deployment import Deployment
from tachy_proxy.http import HttpError
from tachy_proxy.loops import LoopCheck
from tachy_proxy.metrics import Metrics
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.senders import RedisSenders, Senders
from tachy_upstream.client import Caller, Client


class State:
    def __init__(self, deployment: Deployment) -> None:
        self.id, self.settings, self._upstream = deployment.id, deployment.settings, deployment.upstream
        self.is_rasa = bool(self._upstream and self._upstream.preset == "rasa")
        self.metrics = Metrics()
        self.senders = (RedisSenders if self.settings.redis else Senders)(
            self.settings, str(self._upstream and self._upstream.url)
        )
        self.preprocessor = Preprocessor(deployment, self.metrics)
        self.client: Client | None = None
        self.loops: LoopCheck | None = None
        self._tasks = set[asyncio.Task[Any]]()

    def connect(self) -> None:
        """The part that needs a running event loop."""
        if self._upstream:
            self.client = Client(self._upstream)
            self.loops = LoopCheck(self.client, self.id) if self.is_rasa else None

    def nlu_for(self, caller: Caller) -> UpstreamNlu:
        assert self.client
        return UpstreamNlu(self.client, self.loops, caller)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Run something to its end, even if its caller hangs up or the server is told to stop."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.preprocessor.runner.close()
        if self.client:
            await self.client.session.close()
        await self.senders.close()

    @staticmethod
    def presented_token(request: Request, body_token: str | None = None) -> str | None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        return (bearer if scheme.lower() == "bearer" else None) or request.query_params.get("token") or body_token

    def authenticates(self, request: Request, body_token: str | None = None) -> bool:
        """Whether the caller showed our token. False only where none is set; a wrong one raises."""
        if not (token := self.settings.token):
            return False
        if not hmac.compare_digest((self.presented_token(request, body_token) or "").encode(), token.encode()):
            raise HttpError(401, "this route needs tachy's token, as `Authorization: Bearer …` or `?token=…`")
        return True

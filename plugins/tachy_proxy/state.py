"""What one worker holds."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from tachy_proxy.asking import RemoteNlu, StandInNlu, UpstreamNlu
from tachy_proxy.deployment import Deployment
from tachy_proxy.metrics import Metrics
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.shadow import Shadow
from tachy_proxy.store.base import MemoryStore, Store
from tachy_proxy.store.senders import Senders
from tachy_proxy.store.shared import RedisStore
from tachy_proxy.turns.delivery import Deliveries
from tachy_proxy.upstream import Upstream
from tachy_upstream.credentials import Caller


class State:
    def __init__(self, deployment: Deployment) -> None:
        settings = deployment.settings
        self._deployment = deployment
        self.id = deployment.id
        self.settings = settings
        self.is_rasa = deployment.is_rasa
        self.is_stopping = False
        self.metrics = Metrics()
        self.preprocessor = Preprocessor(deployment, self.metrics)
        self.store: Store = RedisStore(settings.redis) if settings.redis else MemoryStore(settings.max_senders)
        scope = str(deployment.upstream and deployment.upstream.url)
        self.senders = Senders(settings, self.store, scope)
        self.deliveries = Deliveries(settings, self.preprocessor, self.senders)
        # A channel has checked who its senders are, so no caller of the webhook may reach their sessions.
        self.channel_deliveries = Deliveries(
            settings, self.preprocessor, Senders(settings, self.store, f"channel:{scope}")
        )
        self.shadow = Shadow(settings, self.preprocessor, self.senders) if settings.shadow else None
        self.upstream: Upstream | None = None
        self._tasks = set[asyncio.Task[Any]]()

    def connect(self) -> None:
        """The part that needs a running event loop."""
        if self._deployment.upstream:
            self.upstream = Upstream(self._deployment.upstream, self.id)

    def nlu_for(self, caller: Caller) -> RemoteNlu:
        assert self.upstream
        return UpstreamNlu(self.upstream.client, self.upstream.loops, caller)

    def nlu_behind(self, caller: Caller) -> RemoteNlu | None:
        """For our own questions about a caller's message. The answers are not for the caller."""
        assert self.upstream
        if self.upstream.client.nlu:
            return self.nlu_for(self.upstream.client.credentials.own(caller._replace(query=())))
        # The built-in model knows nothing of this bot, so only one that was named may stand in.
        return StandInNlu() if "nlu" in self._deployment.config.settings else None

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run something to its end, even if its caller hangs up or the server is told to stop."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def finish_work(self) -> None:
        self.is_stopping = True
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def close(self) -> None:
        await self.finish_work()
        await self.preprocessor.runner.close()
        if self.upstream:
            await self.upstream.client.session.close()
        await self.store.close()
        self.metrics.close()

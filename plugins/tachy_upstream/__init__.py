"""Have a deployed NLU understand each query, over HTTP."""

from tachy import Query, Understanding, hookimpl
from tachy_upstream.settings import UpstreamError, UpstreamSettings

__all__ = ["UpstreamError", "UpstreamPlugin", "UpstreamSettings"]


class UpstreamPlugin:
    Settings = UpstreamSettings
    opt_in = True
    replaces = "nlu"  # or that would make up an intent whenever the upstream had none

    @hookimpl
    async def setup(self, settings: UpstreamSettings) -> None:
        from tachy_upstream.client import Caller, Client

        self._client = Client(settings)
        self._caller = Caller(settings.token)
        self.has_side_effects = self._client.mapping.has_side_effects
        # The client may try twice, and its own error says more than the kernel's.
        self.time_limit = 2 * settings.timeout + 1

    @hookimpl
    async def understand(self, query: Query) -> Understanding:
        answer = await self._client.ask(query.text, self._caller)
        return answer.understanding

    @hookimpl
    async def teardown(self) -> None:
        await self._client.session.close()

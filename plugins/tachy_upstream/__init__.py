"""Have a deployed NLU understand each query, over HTTP."""

from tachy import ConfigError, Query, Understanding, hookimpl
from tachy_upstream.settings import UpstreamError, UpstreamSettings

__all__ = ["UpstreamError", "UpstreamPlugin", "UpstreamSettings"]


class UpstreamPlugin:
    Settings = UpstreamSettings
    opt_in = True
    replaces = "nlu"  # or that would make up an intent whenever the upstream had none

    @hookimpl
    async def setup(self, settings: UpstreamSettings) -> None:
        from tachy_upstream.client import Client
        from tachy_upstream.credentials import Caller

        mapping = settings.nlu_mapping()
        if mapping is None:
            raise ConfigError("this [upstream] only takes turns, so it works with `tachy serve` alone")
        self._client = Client(settings)
        self._nobody = Caller()
        self.has_side_effects = mapping.has_side_effects
        # The client may try twice, and its own error says more than the kernel's.
        self.time_limit = 2 * settings.timeout + 1

    @hookimpl
    async def understand(self, query: Query) -> Understanding:
        from tachy_upstream.errors import RefusedError

        try:
            answer = await self._client.ask(query.text, self._client.credentials.own(self._nobody))
        except RefusedError as error:
            if error.is_about_credentials:
                raise UpstreamError(f"{error} in {self._client.settings.token_env}", error.status) from error
            raise
        return answer.understanding

    @hookimpl
    async def teardown(self) -> None:
        await self._client.session.close()

"""Have a deployed NLU understand each query, over HTTP."""

from tachy import Query, Understanding, hookimpl
from tachy_upstream.settings import UpstreamError, UpstreamSettings

__all__ = ["UpstreamError", "UpstreamPlugin", "UpstreamSettings"]


class UpstreamPlugin:
    Settings = UpstreamSettings
    opt_in = True
    replaces = "nlu"  # or that would make up an intent whenever the upstream had none

    @hookimpl
    def setup(self, settings: UpstreamSettings) -> None:
        from tachy_upstream.blocking import BlockingClient

        self._client = BlockingClient(settings)

    @hookimpl
    def understand(self, query: Query) -> Understanding:
        return self._client.understand(query.text)

"""All that `tachy serve` was told, which each worker builds itself from."""

import secrets
from dataclasses import dataclass, field

from tachy import Config, Pipeline
from tachy_proxy.settings import ServeSettings
from tachy_upstream import UpstreamSettings


@dataclass(frozen=True)
class Deployment:
    config: Config
    settings: ServeSettings
    upstream: UpstreamSettings | None
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def new_pipeline(self) -> Pipeline:
        return Pipeline(self.config, instead_of=self._replaced_nlu(), time_limit=self.settings.plugin_seconds)

    def _replaced_nlu(self) -> str | None:
        """The proxy asks the upstream itself, with each caller's credentials, in this plugin's place."""
        if self.upstream is None:
            return None
        listed = self.config.plugins
        return "upstream" if listed is None or "upstream" in listed else "nlu"

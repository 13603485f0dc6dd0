"""All that `tachy serve` was told, which each worker builds itself from."""

import dataclasses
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

    @property
    def is_rasa(self) -> bool:
        return self.upstream is not None and self.upstream.is_rasa

    @property
    def has_webhook(self) -> bool:
        if self.upstream is None or not self.settings.webhook:
            return False
        return self.upstream.is_rasa or self.upstream.chat_mapping() is not None

    def new_pipeline(self) -> Pipeline:
        """The proxy asks the upstream itself, with each caller's credentials, in a plugin's place."""
        seconds = self.settings.plugin_seconds
        listed = self.config.plugins
        if self.upstream is None:
            return Pipeline(self.config, time_limit=seconds)
        if self.upstream.nlu_mapping() is None:
            return Pipeline(self._with_own_nlu(), instead_of="upstream", time_limit=seconds)
        replaced = "upstream" if listed is None or "upstream" in listed else "nlu"
        return Pipeline(self.config, instead_of=replaced, time_limit=seconds)

    def _with_own_nlu(self) -> Config:
        """Without the `upstream` plugin, which would push `nlu` out."""
        tables = {name: table for name, table in self.config.settings.items() if name != "upstream"}
        listed = self.config.plugins
        if listed is not None:
            listed = [name for name in listed if name != "upstream"]
        return dataclasses.replace(self.config, plugins=listed, settings=tables)

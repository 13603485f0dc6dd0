"""Ask an LLM about the few messages on which the small models are unsure, and check what it answers.

Wording replies is a plugin of its own. It runs after `dialogue` and its kin, where the review runs before them, and any
`reply` hook makes the proxy hold replies back until the last turn.
"""

from dataclasses import replace

from tachy import Config, ConfigError, Message, Nlu, Query, Reply, hookimpl
from tachy_llm.settings import LlmSettings, WordingSettings
from tachy_split.settings import SplitSettings

__all__ = ["LlmPlugin", "WordingPlugin"]
GRACE = 30.0  # seconds; each plugin keeps its own deadline, so the kernel's should never be reached


class LlmPlugin:
    name = "llm"
    Settings = LlmSettings
    opt_in = True
    priority = 700  # after the reviews that are free, and before `dialogue`, which remembers the final queries
    needs_intents = False  # without them, it still reviews the split

    @hookimpl
    async def setup(self, settings: LlmSettings, config: Config) -> None:
        from tachy_llm.client import shared_client
        from tachy_llm.examples import examples_for
        from tachy_llm.reviewer import Reviewer
        from tachy_split.proposals import Proposals

        splitting: SplitSettings = config.settings_for("split", SplitSettings)
        recover = settings.recover and splitting.recover
        splitting = replace(splitting, recover=recover)
        settings = replace(settings, recover=recover)
        if 0 < settings.sure_split < splitting.min_confidence:
            raise ConfigError("[llm] `sure_split` must be 0, or at least the `min_confidence` of [split]")
        self.time_limit = settings.timeout + GRACE
        self._reviewer = Reviewer(settings, examples_for(settings, config), Proposals(splitting))
        self._client = shared_client(settings)

    @hookimpl
    async def review(self, message: Message, nlu: Nlu) -> list[Query] | None:
        return await self._reviewer.review(message, nlu, self._client)

    @hookimpl
    async def teardown(self) -> None:
        self._reviewer.close()
        await self._client.close()


class WordingPlugin:
    name = "llm_replies"
    Settings = WordingSettings
    opt_in = True
    priority = 850  # after `replies`, which adds sentences of its own

    @hookimpl
    async def setup(self, settings: WordingSettings, config: Config) -> None:
        from tachy_llm.client import shared_client
        from tachy_llm.wording import Wording

        server: LlmSettings = config.settings_for("llm", LlmSettings)
        self.time_limit = server.timeout + GRACE
        self._client = shared_client(server)
        self._wording = Wording(self._client, settings.style, server.timeout)

    @hookimpl
    async def reply(self, replies: list[Reply]) -> list[Reply]:
        return await self._wording.reword(replies)

    @hookimpl
    async def teardown(self) -> None:
        await self._client.close()

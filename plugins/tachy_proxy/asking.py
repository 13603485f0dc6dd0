"""Ask the bot's NLU, for one message."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence

from tachy import Understanding
from tachy_proxy.loops import LoopCheck
from tachy_upstream import UpstreamError
from tachy_upstream.client import Answer, Client
from tachy_upstream.credentials import Caller


class RemoteNlu(ABC):
    """Asks about each text once. `answers` keeps what came back."""

    def __init__(self, *, has_side_effects: bool) -> None:
        self._event_loop = asyncio.get_running_loop()
        self.has_side_effects = has_side_effects
        self.answers: dict[str, Answer] = {}

    async def understand(self, texts: Sequence[str]) -> list[Understanding]:
        fresh = [text for text in dict.fromkeys(texts) if text not in self.answers]
        if fresh:
            self.answers.update(zip(fresh, await self._ask(fresh), strict=True))
        return [self.answers[text].understanding for text in texts]

    def understand_from_thread(self, texts: list[str]) -> list[Understanding]:
        """For `review` hooks, which run off the event loop."""
        return asyncio.run_coroutine_threadsafe(self.understand(texts), self._event_loop).result()

    @abstractmethod
    async def _ask(self, texts: list[str]) -> list[Answer]: ...


class UpstreamNlu(RemoteNlu):
    """The upstream's, on one caller's behalf."""

    def __init__(self, client: Client, loops: LoopCheck | None, caller: Caller) -> None:
        assert client.nlu
        super().__init__(has_side_effects=client.nlu.has_side_effects)
        self._client = client
        self._loops = loops
        self._caller = caller

    async def _ask(self, texts: list[str]) -> list[Answer]:
        if self._loops:
            await self._loops.ensure(self._caller)
        try:
            if len(texts) == 1:
                return [await self._client.ask(texts[0], self._caller)]
            return await asyncio.gather(*(self._client.ask(text, self._caller) for text in texts))
        except UpstreamError as error:
            if self._loops and error.status >= 500:
                self._loops.rearm()
            raise


class StandInNlu(RemoteNlu):
    """For a bot whose NLU cannot be asked. It finds nothing, so that the `[nlu]` model answers."""

    def __init__(self) -> None:
        super().__init__(has_side_effects=False)

    async def _ask(self, texts: list[str]) -> list[Answer]:
        return [Answer(Understanding(), {}, ()) for _ in texts]

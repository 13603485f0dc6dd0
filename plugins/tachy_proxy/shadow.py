"""Shadow mode: work out what would have changed, after the bot has had the message."""

import logging
from typing import Any

from tachy import Prepared, Session, TachyError
from tachy_proxy.asking import RemoteNlu
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.settings import ServeSettings
from tachy_proxy.shadow_log import ShadowLog
from tachy_proxy.store.senders import Senders

log = logging.getLogger("tachy")
_MOST_AT_ONCE = 256  # past this many, a message is not looked at


class Shadow:
    def __init__(self, settings: ServeSettings, preprocessor: Preprocessor, senders: Senders) -> None:
        self._preprocessor = preprocessor
        self._senders = senders
        self._log = ShadowLog(settings.shadow_log) if settings.shadow_log else None
        self._under_way = 0
        self._unlogged = 0  # messages since the last line

    async def observe(self, text: str, sender: str | None, nlu: RemoteNlu | None) -> None:
        """It never raises, and asks the NLU only if that leaves no mark."""
        if self._under_way >= _MOST_AT_ONCE:
            return
        if nlu and nlu.has_side_effects:
            nlu = None
        self._under_way += 1
        try:
            opened = await self._senders.open_session(sender)
            await self._observe(text, sender, opened.session, nlu)
            await opened.save()
        except (TachyError, OSError) as error:
            log.warning("shadow mode skipped a message (%s)", type(error).__name__)
        finally:
            self._under_way -= 1

    async def _observe(self, text: str, sender: str | None, session: Session | None, nlu: RemoteNlu | None) -> None:
        prepared = await self._preprocessor.process(text, session, nlu, wants_intents=False)
        self._unlogged += 1
        if not prepared.is_finished:
            return
        result = prepared.preview()
        self._preprocessor.metrics.count(result)
        if self._log is None or [query.text for query in result.queries] == [text.strip()]:
            return
        messages = self._unlogged
        self._unlogged = 0
        intents = await self._intents(text, session, prepared, nlu) if nlu else None
        self._log.write(sender, {"messages": messages, **result.to_dict(), "intents": intents})

    async def _intents(
        self, text: str, session: Session | None, prepared: Prepared, nlu: RemoteNlu
    ) -> dict[str, Any] | None:
        as_typed = await self._preprocessor.visible_text(text, session)
        try:
            answers = await nlu.understand([as_typed, *prepared.texts])
        except TachyError:
            return None
        if not any(answer.reply for answer in nlu.answers.values()):
            return None  # a stand-in, which is not the bot
        without, *each_query = [answer.intent._asdict() if answer.intent else None for answer in answers]
        return {"without": without, "with": each_query}

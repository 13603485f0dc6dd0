"""One message: do as tachy says, and lose nothing if it falls silent."""

from __future__ import annotations

import logging
import re
from typing import Any

from tachy_channel.bot import Bot, Said
from tachy_channel.line import Line
from tachy_channel.settings import Settings

log = logging.getLogger("tachy_channel")
_HELD = "/tachy_held "  # before the request, on a button that tachy offered
_KEY = re.compile(r"#[0-9a-f]{16}")  # a request that only tachy knows


class Exchange:
    def __init__(self, bot: Bot, settings: Settings, text: str) -> None:
        self._bot = bot
        self._settings = settings
        self._text = text
        self._edited: list[Said] = []  # what tachy wants said; it goes out before the next turn, or at the end
        self._unsent_offer: list[Said] = []
        self._verdict = "failed"
        self.turn_error: Exception | None = None

    async def obey(self, line: Line) -> None:
        """Raises TachyDownError."""
        while True:
            order = await line.next_order()
            if order["do"] == "end":
                self._verdict = order["outcome"]
                if self._edited or self._verdict == "done":
                    self._bot.unshown = self._edited
                return
            if order["do"] == "say":
                self._edited.append(order["said"])
            elif order["do"] != "wait":
                await line.send(await self._answer(order))

    async def _answer(self, order: dict[str, Any]) -> dict[str, Any]:
        try:
            if order["do"] == "status":
                return await self._bot.status()
            if order["do"] == "parse":
                return await self._bot.parse(order["texts"])
            if order["do"] == "turn":
                while self._edited:
                    await self._bot.say(self._edited.pop(0))
                self._unsent_offer = order["if_cut_off"]
                return await self._bot.turn(order["text"], order["metadata"], order["show"])
        except Exception as error:
            if order["do"] == "turn":
                self.turn_error = error
            else:
                log.warning("Rasa failed at `%s` (%s)", order["do"], type(error).__name__)
        return {"error": "failed"}

    async def conclude(self) -> None:
        """However it ended. A turn that has run is never sent again."""
        for said in self._bot.unshown:
            await self._bot.say(said)
        if self._verdict == "done":
            return
        if self._bot.turns:
            for said in self._unsent_offer:
                await self._bot.say(said)
            return
        text = None
        if self._verdict != "refused" and not self._settings.required:
            text = await self._text_without_tachy()
        if text is None:
            await self._bot.say({"text": self._settings.down_text})
        else:
            await self._bot.take_as_it_is(text)

    async def _text_without_tachy(self) -> str | None:
        """A pressed button of tachy's means nothing to the bot, and an open form would store it as an answer."""
        if not self._text.startswith(_HELD):
            return self._text
        request = self._text[len(_HELD) :]
        tracker = (await self._bot.status()).get("tracker", {})
        if _KEY.fullmatch(request) or any(tracker.values()):
            return None
        return request

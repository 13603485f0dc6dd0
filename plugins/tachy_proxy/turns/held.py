"""Requests that the bot cannot take yet, offered to the customer as buttons."""

import hashlib
import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from tachy import Session
from tachy_dialogue.said import text_of
from tachy_dialogue.voice import Voice, listen
from tachy_proxy.metrics import Metrics
from tachy_proxy.settings import ButtonLimits, ServeSettings
from tachy_proxy.store.senders import Senders
from tachy_proxy.turns.bot import Bot, Said

# A held request's button sends this first. As plain text, an early press would be taken as the form's answer.
HELD = "/tachy_held "
_KEY_DIGITS = 16
_KEY = re.compile(f"#[0-9a-f]{{{_KEY_DIGITS}}}")  # stands for a request that is too long for a payload
_KEY_SECONDS = 24 * 3600
_RECORD = "held"
_SETTING_FOR = {"offering_later": "held_text", "too_early": "busy_text", "expired": "forgotten_text"}
# Field names of choices on the common platforms, in lower case and without underscores.
_CHOICE_FIELDS = {"buttons", "quickreplies", "inlinekeyboard", "keyboard", "suggestions", "suggestedactions"}
_CHOICE_TYPES = ("button", "buttons", "chips", "quickReplies", "quick_replies", "dropDown", "static_select")


def is_press(text: str) -> bool:
    return text.startswith(HELD)


def press_of(key: str) -> str:
    """The payload of a button that stands for a key of 16 hex digits."""
    return f"{HELD}#{key}"


def without_mark(text: str) -> str:
    """The key behind such a button, or any other text as it is."""
    return text.removeprefix(f"{HELD}#")


def offers_choice(said: Any) -> bool:
    """Whether a message has buttons, at any depth: `custom` and `attachment` hold each platform's own."""
    unread = [said]
    while unread:
        value = unread.pop()
        if isinstance(value, list):
            unread += value
        elif isinstance(value, dict):
            if _is_choice(value):
                return True
            unread += value.values()
    return False


def _is_choice(value: dict[str, Any]) -> bool:
    if value.get("type") in _CHOICE_TYPES or value.get("payload") in _CHOICE_TYPES:
        return True
    return any(item and name.lower().replace("_", "") in _CHOICE_FIELDS for name, item in value.items())


class Offers:
    def __init__(self, settings: ServeSettings, senders: Senders, metrics: Metrics, voice: Voice | None) -> None:
        self._voice = voice
        self._settings = settings
        self._senders = senders
        self._metrics = metrics
        shipped = tomllib.loads(files(__package__).joinpath("channels.toml").read_text(encoding="utf-8"))
        self._limits = {name: ButtonLimits(**table) for name, table in shipped.items()} | settings.channels

    def knows(self, channel: object) -> bool:
        return isinstance(channel, str) and channel in self._limits

    def listen(self, session: Session | None, text: str = "", replies: Sequence[Said] = ()) -> None:
        """Note the conversation's pronouns, where our sentences follow them."""
        if self._voice:
            listen(session, text, map(text_of, replies))

    def sentence(self, bot: Bot, session: Session | None, act: str, requests: Sequence[str] = ()) -> Said:
        """A text that the owner has set under `[serve]` stands as it is."""
        setting = _SETTING_FOR.get(act)
        text = getattr(self._settings, setting) if setting else None
        if self._voice and (setting is None or text == getattr(ServeSettings, setting)):
            text = self._voice.say(act, session, requests)
        return {"recipient_id": bot.sender, "text": text}

    async def held(self, bot: Bot, session: Session | None, requests: list[str]) -> list[Said]:
        self._metrics.held.inc(len(requests))
        return await self.notices(bot, requests, self.sentence(bot, session, "offering_later")["text"])

    async def too_early(self, bot: Bot, session: Session | None, request: str) -> list[Said]:
        self._metrics.held.inc()
        return await self.notices(bot, [request], self.sentence(bot, session, "too_early")["text"])

    async def notices(self, bot: Bot, requests: list[str], text: str) -> list[Said]:
        """A button for each request, in as many messages as the channel needs."""
        limits = self._limits.get(bot.channel, self._limits["other"])
        buttons = [await self._button(bot, request, limits) for request in requests]
        size = limits.buttons or len(buttons) or 1
        groups = [buttons[start : start + size] for start in range(0, len(buttons), size)]
        return [{"recipient_id": bot.sender, "text": text, "buttons": group} for group in groups]

    async def request_behind(self, bot: Bot, payload: str) -> str | None:
        """None if it was stored, and is gone."""
        request = payload.removeprefix(HELD)
        if not _KEY.fullmatch(request):
            return request
        stored = await self._senders.recall(_RECORD, f"{bot.sender} {request}")
        return stored.decode() if stored else None

    async def _button(self, bot: Bot, request: str, limits: ButtonLimits) -> dict[str, str]:
        payload = HELD + request
        if limits.payload and len(payload.encode()) > limits.payload:
            key = "#" + hashlib.sha256(request.encode()).hexdigest()[:_KEY_DIGITS]
            await self._senders.remember(_RECORD, f"{bot.sender} {key}", request.encode(), _KEY_SECONDS)
            payload = HELD + key
        return {"title": _shortened(request, limits.title), "payload": payload}


def _shortened(title: str, limit: int | None) -> str:
    """Platforms count UTF-16 units, in which an emoji is two."""
    units = title.encode("utf-16-le")
    if limit is None or len(units) <= 2 * limit:
        return title
    return units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore").rstrip() + "…"

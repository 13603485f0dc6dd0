"""Under `burst_seconds`, a sender's quick messages are gathered, and the last one takes them all to the bot."""

import secrets

import msgspec

from tachy import MAX_PARSE_LENGTH
from tachy_dialogue.turns.answers import joined
from tachy_models.words import is_payload
from tachy_proxy.store.senders import Senders

_RECORD = "burst"
_RECORD_SECONDS = 3600  # the last piece may wait that long behind a slow turn
MOST_PIECES = 10


class _Burst(msgspec.Struct):
    pieces: list[str] = []
    last: str = ""  # the ticket of the piece that came last


class Bursts:
    """Call these only while holding the sender's line."""

    def __init__(self, senders: Senders) -> None:
        self._senders = senders

    async def add(self, sender: str, text: str) -> str | None:
        """A ticket for the piece. None for a message that must go alone, or for which there is no room."""
        burst = await self._recall(sender)
        pieces = [*burst.pieces, text]
        if is_payload(text) or len(pieces) > MOST_PIECES or len(joined(pieces)) > MAX_PARSE_LENGTH:
            return None
        ticket = secrets.token_hex(8)
        await self._senders.remember(_RECORD, sender, msgspec.json.encode(_Burst(pieces, ticket)), _RECORD_SECONDS)
        is_stored = (await self._recall(sender)).last == ticket
        return ticket if is_stored else None

    async def take(self, sender: str, ticket: str | None = None) -> str | None:
        """The pieces as one text. None if there are none, or if a later piece has come than the ticket's."""
        burst = await self._recall(sender)
        if not burst.pieces or ticket not in (None, burst.last):
            return None
        await self._senders.forget(_RECORD, sender)
        return joined(burst.pieces)

    async def put_back(self, sender: str, text: str, last_piece: str) -> None:
        """The bot never got `text`. Only the last piece's caller is told so, and will send only that again."""
        earlier = text.removesuffix(last_piece.strip()).strip() if text != last_piece else ""
        if earlier:
            await self.add(sender, earlier)

    async def _recall(self, sender: str) -> _Burst:
        stored = await self._senders.recall(_RECORD, sender)
        return msgspec.json.decode(stored, type=_Burst) if stored else _Burst()

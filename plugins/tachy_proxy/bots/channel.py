"""A Rasa that calls us: its `tachy_channel` opens a WebSocket for each message, and does as it is told.

We send objects with `do`. It answers `status`, `parse` and `turn` with one object each, and the rest with nothing.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from tachy_proxy.asking import RemoteNlu
from tachy_proxy.bots.tracker import form_of, has_expired, status_of
from tachy_proxy.http import encode
from tachy_proxy.settings import ServeSettings
from tachy_proxy.turns.bot import Bot, Said, Status, Turn
from tachy_proxy.turns.held import Offers
from tachy_upstream import UpstreamError, UpstreamSettings
from tachy_upstream.client import Answer
from tachy_upstream.errors import CutOffError
from tachy_upstream.replies import read_reply

_SIGN_OF_LIFE_SECONDS = 0.5
_RASA_NLU = UpstreamSettings().nlu_mapping()


class _Answer(msgspec.Struct):
    error: str | None = None
    tracker: dict[str, Any] | None = None
    form: dict[str, Any] = {}  # more of the tracker, without the customer's values
    idle_seconds: float = 0.0
    session_config: dict[str, Any] | None = None
    parsed: list[dict[str, Any]] = []
    said: list[Said] = []


class Wire:
    """Orders go out in the sequence given. Between them go signs of life, so a long wait is not taken for a death."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._orders = asyncio.Queue[dict[str, Any]]()
        self._asking = asyncio.Lock()  # a review that ran out of time may still have a question open

    def tell(self, do: str, **details: Any) -> None:
        self._orders.put_nowait({"do": do, **details})

    async def ask(self, do: str, **details: Any) -> _Answer:
        try:
            async with self._asking:
                self.tell(do, **details)
                answer = msgspec.json.decode(await self._socket.receive_text(), type=_Answer)
        except (WebSocketDisconnect, RuntimeError, KeyError, ValueError, RecursionError) as error:
            raise CutOffError("the channel is gone") from error
        if answer.error is not None:
            raise CutOffError(f"Rasa failed at `{do}`")
        return answer

    async def carry_orders(self) -> None:
        """Until `end`, or until the channel is gone."""
        order = {"do": "wait"}
        while True:
            try:
                await self._socket.send_text(encode(order).decode())
            except (WebSocketDisconnect, RuntimeError, OSError):
                return
            if order["do"] == "end":
                return
            try:
                async with asyncio.timeout(_SIGN_OF_LIFE_SECONDS):
                    order = await self._orders.get()
            except TimeoutError:
                order = {"do": "wait"}


class _ChannelNlu(RemoteNlu):
    def __init__(self, wire: Wire) -> None:
        super().__init__(has_side_effects=False)
        self._wire = wire

    async def _ask(self, texts: list[str]) -> list[Answer]:
        assert _RASA_NLU
        replies = (await self._wire.ask("parse", texts=texts)).parsed
        if len(replies) != len(texts):
            raise UpstreamError("the channel did not parse every text")
        return [
            Answer(read_reply(reply, text, _RASA_NLU), reply, ()) for text, reply in zip(texts, replies, strict=True)
        ]


class ChannelBot(Bot):
    def __init__(self, wire: Wire, offers: Offers, settings: ServeSettings, *, edits_replies: bool) -> None:
        self._wire = wire
        self._offers = offers
        self._settings = settings
        self.nlu = _ChannelNlu(wire)
        self.shows_its_replies = not edits_replies

    async def status(self) -> Status:
        try:
            answer = await self._wire.ask("status")
        except UpstreamError:
            return Status.UNKNOWN
        if answer.tracker is None or has_expired(answer.idle_seconds, answer.session_config):
            return Status.FREE
        self.form = form_of(answer.tracker | answer.form)
        return status_of(answer.tracker)

    async def send(self, turn: Turn) -> AsyncIterator[Said]:
        """The channel says `if_cut_off` should it lose us after this turn, so that no request vanishes."""
        if_cut_off = await self._offers.notices(self, turn.later, self._settings.held_text)
        metadata = {} if self._settings.shadow else turn.metadata(None)
        answer = await self._wire.ask(
            "turn", text=turn.text, metadata=metadata, show=self.shows_its_replies, if_cut_off=if_cut_off
        )
        for said in answer.said:
            yield said

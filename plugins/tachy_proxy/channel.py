"""The route that `tachy_channel` calls from inside Rasa."""

import asyncio
import logging

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from tachy import RequiredPluginError
from tachy_proxy.access import is_trusted
from tachy_proxy.bots.channel import ChannelBot, Wire
from tachy_proxy.http import HttpError
from tachy_proxy.state import State
from tachy_proxy.turns.delivery import Incoming, Outcome

log = logging.getLogger("tachy")
CHANNEL = "/v1/channel"
_OPENING_SECONDS = 30


class _Opening(msgspec.Struct):
    sender: str
    text: str
    channel: str
    id: str | None = None


async def channel(state: State, socket: WebSocket) -> None:
    """Whenever we close the socket before a turn, the channel gives the bot the message itself."""
    if state.is_stopping or not _may_enter(state, socket):
        await socket.close()
        return
    await socket.accept()
    try:
        async with asyncio.timeout(_OPENING_SECONDS):
            opening = msgspec.json.decode(await socket.receive_text(), type=_Opening)
    except (WebSocketDisconnect, TimeoutError, KeyError, ValueError):
        return
    await state.start(_converse(state, socket, opening))


def _may_enter(state: State, socket: WebSocket) -> bool:
    """The caller names any sender it likes, and no upstream checks it."""
    try:
        return is_trusted(socket, state.settings.token)
    except HttpError:
        return False


async def _converse(state: State, socket: WebSocket, opening: _Opening) -> None:
    deliveries = state.channel_deliveries
    wire = Wire(socket)
    bot = ChannelBot(wire, deliveries.offers, state.settings, edits_replies=state.preprocessor.edits_replies)
    bot.sender = opening.sender
    bot.channel = opening.channel
    carrying = asyncio.create_task(wire.carry_orders())
    outcome = Outcome(error=HttpError(500, "tachy failed"))
    try:
        outcome = await deliveries.deliver(
            Incoming(opening.text, opening.id), bot, lambda said: wire.tell("say", said=said)
        )
        if state.shadow and not outcome.error:
            await state.shadow.observe(opening.text, opening.sender, bot.nlu)
    finally:
        wire.tell("end", outcome=_verdict(outcome))
        await carrying
    state.metrics.requests.labels(CHANNEL, 502 if outcome.error else 200).inc()


def _verdict(outcome: Outcome) -> str:
    """After `failed`, the channel does what it would do without us. After `refused`, it must send nothing."""
    if outcome.is_repeat or not outcome.error:
        return "done"
    return "refused" if isinstance(outcome.error, RequiredPluginError) else "failed"

"""Any HTTP chat endpoint, as `[upstream.chat]` describes it."""

from collections.abc import AsyncIterator

from tachy_proxy.store.senders import Senders
from tachy_proxy.turns.bot import Bot, Said, Status, Turn
from tachy_upstream.chat import take_turn
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import CutOffError

_RECORD = "waiting"


class MappedBot(Bot):
    """Such a bot tells that it is waiting only in its answers, so the last one's word is kept for the next message."""

    def __init__(self, client: Client, senders: Senders, caller: Caller) -> None:
        assert client.chat
        self._client = client
        self._senders = senders
        self._caller = caller
        self._waiting_seconds = client.chat.waiting_seconds
        self._status: Status | None = None

    async def status(self) -> Status:
        if self._status:
            return self._status
        stored = await self._senders.recall(_RECORD, self.sender, if_down=Status.UNKNOWN.encode())
        return Status(stored.decode()) if stored else Status.FREE

    async def send(self, turn: Turn) -> AsyncIterator[Said]:
        try:
            answer = await take_turn(self._client, self.sender, turn.text, turn.original, self._caller)
        except CutOffError:
            await self._note(Status.UNKNOWN)
            raise
        await self._note(Status.WAITING if answer.is_waiting else Status.FREE)
        for said in answer.messages:
            yield {"recipient_id": self.sender, **said}

    async def _note(self, status: Status) -> None:
        self._status = status
        if status is Status.FREE:
            await self._senders.forget(_RECORD, self.sender)
        else:
            await self._senders.remember(_RECORD, self.sender, status.encode(), self._waiting_seconds)

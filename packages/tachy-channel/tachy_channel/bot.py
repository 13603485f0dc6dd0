"""What tachy can have Rasa do for one message. Nothing is decided here."""

from __future__ import annotations

import copy
import time
from typing import Any, Awaitable, Callable, Dict

Said = Dict[str, Any]
OnNewMessage = Callable[[Any], Awaitable[Any]]
_STATUS_FIELDS = ("active_loop", "paused", "stack", "terminated")


class _Recorder:
    """Stands in for the output channel during a turn. A reminder may use it later, and then it only hands on."""

    def __init__(self, output: Any, show: bool) -> None:
        self._output = output
        self._show = show
        self.said: list[Said] | None = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._output, name)

    async def send_response(self, recipient_id: str, message: Said) -> None:
        is_in_turn = self.said is not None
        if self.said is not None:
            fields = {key: value for key, value in message.items() if value is not None and key != "timestamp"}
            self.said.append(copy.deepcopy(fields))  # Rasa takes a message apart as it sends it
        if self._show or not is_in_turn:
            await self._output.send_response(recipient_id, message)


class Bot:
    def __init__(self, agent: Any, on_new_message: OnNewMessage, message: Any) -> None:
        self._agent = agent
        self._on_new_message = on_new_message
        self._message = message
        self.turns = 0
        self.unshown: list[Said] = []  # replies that wait for tachy's word

    async def status(self) -> dict[str, Any]:
        """Only the latest session is read, and none is started."""
        tracker = await self._agent.tracker_store.retrieve(self._message.sender_id)
        if tracker is None:
            return {}
        state = tracker.current_state()
        spoken = [event.timestamp for event in tracker.events if event.type_name == "user"]
        return {
            "tracker": {name: state.get(name) for name in _STATUS_FIELDS},
            "form": _form_in(state),
            "idle_seconds": time.time() - spoken[-1] if spoken else 0,
            "session_config": self._agent.domain.session_config.as_dict(),
        }

    async def parse(self, texts: list[str]) -> dict[str, Any]:
        return {"parsed": [await self._agent.parse_message(text) for text in texts]}

    async def turn(self, text: str, metadata: dict[str, Any], show: bool) -> dict[str, Any]:
        self.turns += 1
        message = copy.copy(self._message)
        message.text = text
        if metadata and isinstance(message.metadata or {}, dict):
            message.metadata = {**(message.metadata or {}), **metadata}
        if self.turns > 1:
            message.message_id = f"{message.message_id}-{self.turns}"
        recorder = _Recorder(message.output_channel, show)
        message.output_channel = recorder
        try:
            await self._on_new_message(message)
        finally:
            said = recorder.said or []
            recorder.said = None
            if not show:
                self.unshown += said
        return {"said": said}

    async def say(self, said: Said) -> None:
        message = {"text": None, **said}
        message.pop("recipient_id", None)
        await self._message.output_channel.send_response(self._message.sender_id, message)

    async def take_as_it_is(self, text: str) -> None:
        message = copy.copy(self._message)
        message.text = text
        await self._on_new_message(message)


def _form_in(state: dict[str, Any]) -> dict[str, Any]:
    """Which slot is asked for, which are filled, and the last intent. The slots' values stay here."""
    slots = state.get("slots") or {}
    filled = {name: True for name, value in slots.items() if value is not None}
    intent = (state.get("latest_message") or {}).get("intent") or {}
    return {
        "slots": {**filled, "requested_slot": slots.get("requested_slot")},
        "latest_message": {"intent": {"name": intent.get("name")}},
    }

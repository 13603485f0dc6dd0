"""Tell from Rasa's tracker whether a conversation can take a new request."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from tachy_dialogue.turns.agenda import Form
from tachy_proxy.turns.bot import Status
from tachy_upstream import UpstreamError
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller

_SAFE_IN_NAMES = ":@+=,;!$&*|"  # Rasa does not unescape a name, so these stand as they are
_DEFAULT_SESSION_MINUTES = 60
_DOMAIN_SECONDS = 60  # for which the domain's `session_config` is reused
# Rasa Pro's frames that wait for the customer.
_ASKING_FRAMES = ("pattern_collect_information", "pattern_validate_slot", "pattern_clarification")
_AGENT_IS_ASKING = "waiting_for_input"
_ANYTHING_ELSE_SLOT = "continue_conversation"


def status_of(tracker: dict[str, Any]) -> Status:
    """As the tracker stands. Rasa applies a session's expiry only on the next message."""
    loop = tracker.get("active_loop")
    form = loop.get("name") if isinstance(loop, dict) else loop
    if form or _a_flow_is_asking(tracker.get("stack")):
        return Status.WAITING
    if tracker.get("paused") or tracker.get("terminated"):
        return Status.PAUSED
    return Status.FREE


def form_of(tracker: dict[str, Any]) -> Form:
    slots = tracker.get("slots")
    slots = slots if isinstance(slots, dict) else {}
    stack = tracker.get("stack")
    collected = [frame.get("collect") for frame in stack if isinstance(frame, dict)] if isinstance(stack, list) else []
    asked = [name for name in [*collected, slots.get("requested_slot")] if isinstance(name, str)]
    message = tracker.get("latest_message")
    intent = message.get("intent") if isinstance(message, dict) else None
    return Form(
        asked[-1] if asked else "",
        frozenset(name for name, value in slots.items() if value is not None),
        str(intent.get("name") or "") if isinstance(intent, dict) else "",
    )


def _a_flow_is_asking(stack: Any) -> bool:
    """Rasa Pro asks "anything else?" after each finished flow. A new request is a fine answer to that."""
    if not isinstance(stack, list):
        return False
    beneath = None
    for frame in stack:
        if not isinstance(frame, dict):
            continue
        is_anything_else = beneath == "pattern_completed" or frame.get("collect") == _ANYTHING_ELSE_SLOT
        if frame.get("type") in _ASKING_FRAMES and not is_anything_else:
            return True
        if str(frame.get("state")).startswith(_AGENT_IS_ASKING):
            return True
        beneath = frame.get("type")
    return False


def has_expired(idle_seconds: float, session_config: Any) -> bool:
    """Whether the next message will start a new session, in which no form is open."""
    if not isinstance(session_config, dict) or session_config.get("start_session_after_expiry") is False:
        return False
    minutes = session_config.get("session_expiration_time")
    if minutes is None:
        minutes = _DEFAULT_SESSION_MINUTES
    return isinstance(minutes, int | float) and 0 < minutes * 60 < idle_seconds


class Trackers:
    """Reads them with tachy's own credentials. Nothing in them is passed on to the caller."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._is_pro = False
        self._session_config: Any = None
        self._session_config_expiry = 0.0

    async def read(self, sender: str, caller: Caller) -> tuple[Status, Form]:
        """Raises UpstreamError if the tracker cannot be read."""
        caller = self._client.credentials.own(caller._replace(query=()))
        tracker = await self._tracker(sender, caller)
        status = status_of(tracker)
        latest = tracker.get("latest_event_time")
        if status is Status.FREE or not isinstance(latest, int | float):
            return status, form_of(tracker)
        is_over = has_expired(time.time() - latest, await self._read_session_config(caller))
        return (Status.FREE, Form()) if is_over else (status, form_of(tracker))

    async def _tracker(self, sender: str, caller: Caller) -> dict[str, Any]:
        if not sender.strip("."):
            raise UpstreamError("this sender's name cannot stand in a URL")
        query = [("include_events", "NONE")]
        if self._is_pro:
            query.append(("start_session", "false"))  # which also spares it the earlier sessions
        path = f"/conversations/{quote(sender, safe=_SAFE_IN_NAMES)}/tracker"
        tracker = await self._client.get(path, caller._replace(query=query))
        if not isinstance(tracker, dict) or not ("active_loop" in tracker or "stack" in tracker):
            raise UpstreamError("the upstream's reply is not a tracker")
        # A name that did not survive the URL shows another conversation, in which no form is ever open.
        if tracker.get("sender_id", sender) != sender:
            raise UpstreamError("the upstream's tracker is not that of this sender")
        self._is_pro = "stack" in tracker
        return tracker

    async def _read_session_config(self, caller: Caller) -> Any:
        if time.monotonic() >= self._session_config_expiry:
            others = [(name, value) for name, value in caller.headers if name.lower() != "accept"]
            caller = caller._replace(headers=[*others, ("Accept", "application/json")])
            with suppress(UpstreamError):
                domain = await self._client.get("/domain", caller)
                self._session_config = domain.get("session_config") if isinstance(domain, dict) else None
                self._session_config_expiry = time.monotonic() + _DOMAIN_SECONDS
        return self._session_config

"""Take a turn with a bot that `[upstream.chat]` describes, and shape its replies as Rasa's."""

import hashlib
from typing import Any, NamedTuple

from tachy_upstream.bodies import check_status, decode, read_body
from tachy_upstream.client import Client
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import named_failures
from tachy_upstream.mappings import ChatMapping, Paths
from tachy_upstream.paths import holds, values_at
from tachy_upstream.replies import check_reported_status

_SESSION_LENGTH = 32  # Dialogflow takes 36 characters at most


class TurnAnswer(NamedTuple):
    messages: list[dict[str, Any]]
    is_waiting: bool


async def take_turn(client: Client, sender: str, text: str, original: str, caller: Caller) -> TurnAnswer:
    """It is sent once, whatever happens."""
    assert client.chat
    session = hashlib.sha256(sender.encode()).hexdigest()[:_SESSION_LENGTH]
    values = {"text": text, "original": original, "sender": sender, "session": session}
    with named_failures():
        async with client.request(client.chat, values, caller, client.turn_timeout) as response:
            await check_status(response)
            body = await read_body(response)
            is_plain_text = response.content_type == "text/plain" and not client.chat.replies
            answer = body.decode(errors="replace") if is_plain_text or not body else decode(body)
    return read_answer(answer, client.chat)


def read_answer(answer: Any, mapping: ChatMapping) -> TurnAnswer:
    check_reported_status(answer, mapping)
    messages = [message for reply in _items(answer, mapping.replies) for message in _messages(reply, mapping)]
    is_waiting = any(holds(condition, answer) for condition in mapping.waiting or ())
    return TurnAnswer(messages, is_waiting)


def _items(value: Any, paths: Paths) -> list[Any]:
    """What the first path that leads to something finds, with lists opened."""
    if isinstance(paths, str):
        paths = (paths,)
    for path in paths:
        items = []
        for found in values_at(value, path):
            items += found if isinstance(found, list) else [found]
        items = [item for item in items if item]
        if items:
            return items
    return []


def _strings(value: Any, paths: Paths) -> list[str]:
    return [item for item in _items(value, paths) if isinstance(item, str)]


def _messages(reply: Any, mapping: ChatMapping) -> list[dict[str, Any]]:
    """A reply in which the mapping finds nothing is handed on whole."""
    if isinstance(reply, str):
        return [{"text": reply}]
    if any(holds(condition, reply) for condition in mapping.keep_whole):
        return [{"custom": reply}]
    messages: list[dict[str, Any]] = [{"text": text} for text in _strings(reply, mapping.reply_text)]
    buttons = [_button(button, mapping) for button in _items(reply, mapping.reply_buttons)]
    if buttons:
        messages = messages or [{"text": ""}]
        messages[-1]["buttons"] = buttons
    messages += [{"image": url} for url in _strings(reply, mapping.reply_image)]
    return messages or [{"custom": reply}]


def _button(button: Any, mapping: ChatMapping) -> Any:
    """It keeps its other fields, such as a URL."""
    if not isinstance(button, dict):
        return {"title": str(button), "payload": str(button)}
    title = next(iter(_strings(button, mapping.button_title)), "")
    payload = next(iter(_strings(button, mapping.button_payload)), title)
    return button | {"title": title, "payload": payload}

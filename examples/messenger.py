"""A Messenger connector's core: turn one webhook event into the Send API bodies that answer it."""

import json
from typing import Any
from urllib.request import Request, urlopen


def answer(event: dict[str, Any], tachy: str = "http://127.0.0.1:8000") -> list[dict[str, Any]]:
    sender, incoming = event["sender"]["id"], event.get("message", {})
    pressed = event.get("postback") or incoming.get("quick_reply")
    text = pressed["payload"] if pressed else incoming.get("text")  # a button's payload, never its title
    if not text or incoming.get("is_echo"):
        return []
    body = json.dumps({"sender": f"messenger-{sender}", "message": text}).encode()
    request = Request(f"{tachy}/webhooks/rest/webhook", body, {"Content-Type": "application/json"})
    with urlopen(request, timeout=120) as response:  # never retry: some turns may have taken effect
        replies = [reply for reply in json.load(response) if "text" in reply]
    return [
        {"recipient": {"id": sender}, "messaging_type": "RESPONSE", "message": _message(reply)} for reply in replies
    ]


def _message(reply: dict[str, Any]) -> dict[str, Any]:
    buttons = [
        {"content_type": "text", "title": button["title"][:20], "payload": button["payload"]}
        for button in reply.get("buttons", ())
    ]
    return {"text": reply["text"]} | ({"quick_replies": buttons} if buttons else {})

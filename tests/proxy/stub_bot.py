"""A stand-in for Rasa that tests can slow down or break."""

import asyncio
import re
import time
from types import SimpleNamespace

from aiohttp import web

HEADERS = {"Access-Control-Allow-Origin": "*", "Set-Cookie": "visit=1"}


class Bot:
    """It echoes. `hủy` opens a form, and a text's first word is its intent."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.requests = []
        self.in_form = set()
        self.delay = 0
        self.fail_on = None
        self.hold_on = None  # a turn with this in its text lasts until that is set to None
        self.spares_parse = False  # whether those two leave /model/parse alone, which a review asks
        self.tracker = {}  # fields that every tracker has
        self.session_config = {"session_expiration_time": 60}
        self.extra = {}  # fields that every reply has

    def sent(self, field):
        values = [one.body[field] for one in self.requests if field in one.body]
        return [value for value in values if "canary" not in value]

    @property
    def tracker_reads(self):
        return len([one for one in self.requests if "/tracker" in one.path])

    async def __call__(self, request):
        body = await request.json() if request.can_read_body else {}
        self.requests.append(SimpleNamespace(path=request.raw_path, headers=request.headers, body=body))
        if request.path.endswith("/tracker"):
            return web.json_response(self._tracker(request.path.split("/")[2]))
        if request.method == "GET" and not body:
            return web.json_response({"session_config": self.session_config})
        text = body.get("text", body.get("message", ""))
        if "canary" not in text:
            await asyncio.sleep(self.delay)
        if self.spares_parse and "message" not in body:
            return web.json_response(_parsed(text), headers=HEADERS)
        while self.hold_on and self.hold_on in text:
            await asyncio.sleep(0.01)
        if self.fail_on and self.fail_on in text:
            return web.Response(status=500)
        if "message" not in body:
            return web.json_response(_parsed(text), headers=HEADERS)
        if "hủy" in text:
            self.in_form.add(body.get("sender"))
        reply = {"recipient_id": body.get("sender"), "text": text, **self.extra}
        return web.json_response(reply if "stream" in request.query else [reply], headers=HEADERS)

    def _tracker(self, sender):
        loop = {"name": "f"} if sender in self.in_form else {}
        return {"sender_id": sender, "active_loop": loop, "latest_event_time": time.time(), **self.tracker}


def _parsed(text):
    entities = [
        {"entity": "name", "start": match.start(), "end": match.end(), "value": match[0].lower(), "x": 1}
        for match in re.finditer(r"\b[A-Z]\w+|\d{9,}", text)
    ]
    intent = {"name": text.split(" ")[0] or None, "confidence": 0.9}
    return {"text": text, "intent": intent, "entities": entities, "extra": 1}

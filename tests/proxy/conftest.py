import asyncio
import re
from types import SimpleNamespace

import pytest
from aiohttp import web
from servers import Upstream


class Bot:
    """A stand-in for Rasa that tests can slow down or break. It echoes, and `hủy` opens a form."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.requests, self.in_form, self.delay, self.fail_on = [], set(), 0, None

    def sent(self, field):
        return [one.body[field] for one in self.requests if field in one.body and "canary" not in one.body[field]]

    async def __call__(self, request):
        body = await request.json() if request.can_read_body else {}
        self.requests.append(SimpleNamespace(path=request.raw_path, headers=request.headers, body=body))
        if request.path.endswith("/tracker"):
            sender = request.path.split("/")[2]
            return web.json_response(
                {"sender_id": sender, "active_loop": {"name": "f"} if sender in self.in_form else {}}
            )
        text = body.get("text", body.get("message", ""))
        await asyncio.sleep(self.delay * ("canary" not in text))
        if self.fail_on and self.fail_on in text:
            return web.Response(status=500)
        headers = {"Access-Control-Allow-Origin": "*", "Set-Cookie": "visit=1"}
        if "message" in body:
            self.in_form.update([body.get("sender")] if "hủy" in text else [])
            reply = {"recipient_id": body.get("sender"), "text": text}
            return web.json_response(reply if "stream" in request.query else [reply], headers=headers)
        found = re.finditer(r"\b[A-Z]\w+|\d{9,}", text)
        entities = [
            {"entity": "name", "start": m.start(), "end": m.end(), "value": m[0].lower(), "x": 1} for m in found
        ]
        intent = {"name": text.split(" ")[0] or None, "confidence": 0.9}
        return web.json_response({"text": text, "intent": intent, "entities": entities, "extra": 1}, headers=headers)


@pytest.fixture(scope="module")
def upstream():
    yield (server := Upstream(Bot()))
    server.stop()


@pytest.fixture
def bot(upstream):
    (own := upstream.handler).reset()
    yield own
    upstream.handler = own

"""An LLM server that says what a test tells it to, and small models whose doubt a test can set."""

import asyncio
import json
import threading
from pathlib import Path

from aiohttp import web

from tachy import Intent, Part, Slot, Understanding, hookimpl

EXAMPLES = Path(__file__).parent / "bank.yml"
KEYWORDS = {"chuyển": "transfer", "nạp": "top_up", "số dư": "balance", "khóa": "lock_card"}


def request(text, intent=None, **slots):
    return {"text": text, "intent": intent, "slots": [{"name": name, "text": words} for name, words in slots.items()]}


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


class Llm:
    """`respond` makes the HTTP response from the request's body."""

    def __init__(self):
        self.bodies = []
        self.headers = []
        self.is_awake = threading.Event()  # clear it, and the server hangs
        self.is_awake.set()
        self.respond = lambda body: completion("{}")

    def answers(self, *requests):
        self.respond = lambda body: completion(json.dumps({"requests": requests}))

    def echoes(self, intent):
        """Give each message back as one request."""

        def respond(body):
            message = json.loads(body["messages"][-1]["content"])["message"]
            return completion(json.dumps({"requests": [request(message, intent)]}))

        self.respond = respond

    @property
    def turns(self):
        return self.bodies[-1]["messages"]

    @property
    def question(self):
        return json.loads(self.turns[-1]["content"])

    @property
    def demonstrations(self):
        return [json.loads(turn["content"])["message"] for turn in self.turns[1:-1:2]]

    @property
    def schema(self):
        return self.bodies[-1]["response_format"]["json_schema"]["schema"]

    @property
    def offered(self):
        return self.schema["properties"]["requests"]["items"]["properties"]["intent"]["anyOf"][0]["enum"]

    async def __call__(self, http_request):
        if http_request.path != "/v1/chat/completions":
            return web.Response(status=404)
        body = await http_request.json()
        self.bodies.append(body)
        self.headers.append(http_request.headers)
        await asyncio.to_thread(self.is_awake.wait)
        return self.respond(body)


class KeywordNlu:
    """It is sure of a text with one keyword. With none or several, it guesses `balance`."""

    name = "keywords"

    @hookimpl
    def understand(self, query):
        found = [intent for word, intent in KEYWORDS.items() if word in query.text.lower()]
        slots = [Slot("amount", *span, value="parsed") for span in query.find(r"\d+k\b")]
        if len(found) == 1:
            return Understanding(Intent(found[0], 0.95), slots, [Intent(found[0], 0.95)])
        ranking = [Intent("balance", 0.4), Intent("transfer", 0.3), Intent("top_up", 0.2), Intent("faq", 0.1)]
        return Understanding(ranking[0], slots, ranking)


class UnsureSplitter:
    """It cuts at each `;`, and doubts every message."""

    name = "unsure"

    @hookimpl
    def split(self, message):
        return [Part(*span, 0.6) for span in message.find("[^;]+")]

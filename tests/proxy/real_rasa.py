"""The example bot on a real Rasa, trained and started once for all the tests that need it.

A mock on loopback stands for all that Rasa calls: the action server, the callback's receiver, and Meta.
"""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

import yaml
from aiohttp import web
from servers import Upstream, call, free_port, is_listening, wait_until

ROOT = Path(__file__).parents[2]
RASA = os.environ.get("RASA")
TOKEN = "s3cret"
JWT_SECRET = "a secret that is long enough for HS256"
APP_SECRET = "app-secret"
PAYMENT_SECONDS = 12
TWO = "kiem tra don hang roi xem thoi tiet o Hue"
TRACKED = "Đơn của bạn đang được giao."
SUNNY = "Trời Huế hôm nay nắng."
WHY = "Vì sao bạn muốn hủy đơn?"
OPENING_HOURS = "Shop mở cửa từ 8 giờ."

# What the tests add to the example. These intents have no examples, so its NLU is unchanged.
MORE_RULES = """
version: "3.1"
rules:
  - {rule: pay, steps: [{intent: pay}, {action: action_pay}]}
  - {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
"""
# A plugin whose NLU answers with a retrieval intent.
FAQ = """
from tachy import Intent, Understanding, hookimpl

replaces = "nlu"

@hookimpl
def understand(query):
    return Understanding(Intent("faq/hours", 0.9))
"""
# A custom channel. Loading it also points Rasa's Messenger client at the mock.
OWN_CHANNEL = """
import os

import fbmessenger
from rasa.core.channels.rest import RestInput

construct = fbmessenger.MessengerClient.__init__

def construct_for_mock(self, *arguments, **options):
    construct(self, *arguments, **options)
    self.graph_url = os.environ["MOCK_URL"] + "/meta"

fbmessenger.MessengerClient.__init__ = construct_for_mock

class ZaloInput(RestInput):
    @classmethod
    def name(cls):
        return "zalo"

    async def _extract_sender(self, request):
        return request.json["sender"]["id"]

    def _extract_message(self, request):
        return request.json["message"]["text"]
"""


class RealRasa:
    def __init__(self, folder):
        self.tachy_port = free_port()  # where the wrapped channels look for tachy
        self.received = []  # the path and body of each request to the mock
        self._folder = shutil.copytree(ROOT / "examples/rasa-bot", folder / "bot")
        self._processes = []
        self._mock = Upstream(self._answer)
        self._environment = os.environ | {
            "RASA_TELEMETRY_ENABLED": "false",
            "HOME": str(folder),
            "PYTHONPATH": str(ROOT / "packages/tachy-channel"),
            "MOCK_URL": self._mock.url,
            "https_proxy": self._mock.url,  # so that nothing can leave this machine
        }

    def __enter__(self):
        self._extend_bot()
        subprocess.run([RASA, "train"], check=True, cwd=self._folder, env=self._environment)
        self._write("endpoints.yml", {"action_endpoint": {"url": f"{self._mock.url}/actions"}})
        tachy = {"url": f"http://127.0.0.1:{self.tachy_port}", "token": "key"}
        meta = {"verify": "v", "secret": APP_SECRET, "page-access-token": "page"}
        channels = {
            "rest": None,
            "tachy_channel.zalo": {"tachy": tachy | {"wraps": "own_channel.ZaloInput"}},
            "tachy_channel.socketio": {"tachy": dict(tachy)},
            "tachy_channel.callback": {"url": f"{self._mock.url}/callback", "tachy": dict(tachy)},
            "tachy_channel.facebook": meta | {"tachy": dict(tachy)},
        }
        self._write("wrapped.yml", channels)
        try:
            self.url = self.run("--auth-token", TOKEN, "--jwt-secret", JWT_SECRET, "--credentials", "wrapped.yml")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
        self._mock.stop()

    def run(self, *arguments):
        port = free_port()
        command = [RASA, "run", "--enable-api", "-i", "127.0.0.1", "-p", str(port), *arguments]
        process = subprocess.Popen(command, cwd=self._folder, env=self._environment)
        self._processes.append(process)
        wait_until(lambda: is_listening(port) or process.poll() is not None, 400)
        url = f"http://127.0.0.1:{port}"
        assert call(f"{url}/").status == 200
        return url

    def user_events(self, sender):
        events = call(f"{self.url}/conversations/{sender}/tracker?token={TOKEN}").json["events"]
        return [event for event in events if event["event"] == "user"]

    def leave_in_form(self, sender, timestamp):
        """As if the customer had walked away from the form at that time."""
        events = [
            {"event": "action", "name": "action_listen"},
            {"event": "user", "text": "hủy đơn", "parse_data": {"intent": {"name": "cancel_order"}}},
            {"event": "action", "name": "cancel_form"},
            {"event": "active_loop", "name": "cancel_form"},
            {"event": "slot", "name": "requested_slot", "value": "reason"},
            {"event": "action", "name": "action_listen"},
        ]
        url = f"{self.url}/conversations/{sender}/tracker/events?token={TOKEN}"
        tracker = call(url, [event | {"timestamp": timestamp} for event in events], method="PUT").json
        assert tracker["active_loop"]["name"] == "cancel_form"

    def _extend_bot(self):
        domain = yaml.safe_load((self._folder / "domain.yml").read_text("utf-8"))
        domain["intents"] += ["pay", {"faq": {"is_retrieval_intent": True}}]
        domain["actions"] = ["action_pay", "utter_faq"]
        domain["responses"]["utter_faq/hours"] = [{"text": OPENING_HOURS}]
        self._write("domain.yml", domain)
        (self._folder / "data/more_rules.yml").write_text(MORE_RULES)
        (self._folder / "own_channel.py").write_text(OWN_CHANNEL)

    def _write(self, name, content):
        (self._folder / name).write_text(yaml.safe_dump(content, allow_unicode=True, sort_keys=False), "utf-8")

    async def _answer(self, request):
        self.received.append((request.path, await request.json()))
        if request.path != "/actions":
            return web.json_response({})
        await asyncio.sleep(PAYMENT_SECONDS)
        return web.json_response({"events": [], "responses": [{"text": "paid"}]})

"""`tachy_channel` inside a real Rasa: socketio, callback, a custom channel, and Messenger against a mock of Meta."""

import asyncio
import hashlib
import hmac
import json
import time
from itertools import count
from pathlib import Path

import aiohttp
import pytest
from real_rasa import APP_SECRET, SUNNY, TRACKED, TWO, WHY
from servers import Proxy, call, frozen, texts

FORM_AND_WEATHER = "toi muon huy don va xem thoi tiet o Hue"
MASK = Path(__file__).parents[2] / "examples/tachy-mask/tachy_mask/__init__.py"
ids = count()


def start_tachy(rasa, *arguments):
    return Proxy(*arguments, port=rasa.tachy_port, TACHY_TOKEN="key")


@pytest.fixture(scope="class")
def tachy(real_rasa):
    with start_tachy(real_rasa) as running:
        yield running


def by_callback(rasa, sender, message):
    rasa.received.clear()
    assert call(f"{rasa.url}/webhooks/callback/webhook", {"sender": sender, "message": message}).text == "success"
    return [body for _, body in rasa.received]


def by_messenger(rasa, sender, *, text=None, payload=None, mid=None):
    """What Rasa sends to Meta for one signed event."""
    mid = mid or f"m_{next(ids)}"
    event = {"message": {"mid": mid, "text": text}} if text else {"postback": {"mid": mid, "payload": payload}}
    body = json.dumps({"object": "page", "entry": [{"messaging": [{"sender": {"id": sender}, **event}]}]}).encode()
    signature = "sha1=" + hmac.new(APP_SECRET.encode(), body, hashlib.sha1).hexdigest()
    rasa.received.clear()
    assert call(f"{rasa.url}/webhooks/facebook/webhook", body, {"X-Hub-Signature": signature}).text == "success"
    assert {(path, sent["recipient"]["id"]) for path, sent in rasa.received} == {("/meta/me/messages", sender)}
    return [sent["message"] for _, sent in rasa.received if "message" in sent]


async def by_socketio(rasa, messages, replies):
    """Socket.IO's wire format: 40 joins, and 42 carries an event. The messages go without waiting for answers."""
    url = f"{rasa.url}/socket.io/?EIO=4&transport=websocket"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        await socket.receive_str(timeout=30)
        await socket.send_str("40")
        await socket.receive_str(timeout=30)
        for message in messages:
            await socket.send_str("42" + json.dumps(["user_uttered", {"message": message}]))
        return [json.loads((await socket.receive_str(timeout=30))[2:])[1] for _ in range(replies)]


class TestWithTachy:
    def test_socketio(self, real_rasa, tachy):
        replies = asyncio.run(by_socketio(real_rasa, [TWO, FORM_AND_WEATHER], 4))
        assert [reply["text"] for reply in replies[:3]] == [TRACKED, SUNNY, WHY]
        assert [button["title"] for button in replies[3]["quick_replies"]] == ["xem thời tiết ở Huế"]

    def test_callback(self, real_rasa, tachy):
        assert [said["text"] for said in by_callback(real_rasa, "called", TWO)] == [TRACKED, SUNNY]
        events = real_rasa.user_events("called")
        assert [(event["input_channel"], event["metadata"]["tachy"]["original"]) for event in events] == [
            ("callback", TWO)
        ] * 2

    def test_a_custom_channel_with_a_repeated_delivery(self, real_rasa, tachy):
        event = {"sender": {"id": "zalo-1"}, "message": {"text": TWO, "msg_id": "z1"}}
        answers = [texts(call(f"{real_rasa.url}/webhooks/zalo/webhook", event)) for _ in range(2)]
        assert answers == [[TRACKED, SUNNY], []]

    def test_messenger_holds_requests_within_its_limits(self, real_rasa, tachy):
        towns = ["Huế", "Hà Nội", "Đà Nẵng", "Cần Thơ"]
        text = " rồi ".join(["hủy đơn hàng giúp mình", *(f"xem thời tiết ở {town}" for town in towns)])
        question, *offers = by_messenger(real_rasa, "7", text=text)
        groups = [offer["attachment"]["payload"]["buttons"] for offer in offers]
        assert (question["text"], [len(group) for group in groups]) == (WHY, [3, 1])
        assert all(len(button["title"]) <= 20 for group in groups for button in group)
        press = groups[0][0]["payload"]
        assert "attachment" in by_messenger(real_rasa, "7", payload=press)[0]  # too early
        assert by_messenger(real_rasa, "7", text="dat nham") == [{"text": "Đã hủy đơn. Lý do: dat nham"}]
        assert by_messenger(real_rasa, "7", payload=press) == [{"text": SUNNY}]

    def test_messenger_runs_a_repeated_event_once(self, real_rasa, tachy):
        assert [len(by_messenger(real_rasa, "8", text=TWO, mid=mid)) for mid in ("a", "a", "b")] == [2, 0, 2]

    def test_an_expired_form_is_over(self, real_rasa, tachy):
        real_rasa.leave_in_form("gone", time.time() - 3700)
        assert [said["text"] for said in by_callback(real_rasa, "gone", TWO)] == [TRACKED, SUNNY]

    def test_a_turn_may_outlast_the_timeout(self, real_rasa, tachy):
        assert by_callback(real_rasa, "patient", "/pay")[-1]["text"] == "paid"

    def test_a_frozen_tachy_costs_no_message(self, real_rasa, tachy):
        with frozen(tachy.process):
            assert by_callback(real_rasa, "frozen", TWO)
        assert [event["text"] for event in real_rasa.user_events("frozen")] == [TWO]


def test_without_tachy_the_message_goes_untouched(real_rasa):
    assert by_callback(real_rasa, "alone-2", TWO)
    assert by_messenger(real_rasa, "9", text=TWO)
    assert [event["text"] for sender in ("alone-2", "9") for event in real_rasa.user_events(sender)] == [TWO, TWO]


def test_reply_hooks_work_on_a_channel(real_rasa, write):
    with start_tachy(real_rasa, "--plugins-dir", write("plugins/mask.py", MASK.read_text("utf-8")).parent):
        by_messenger(real_rasa, "10", text="tôi muốn hủy đơn")
        assert by_messenger(real_rasa, "10", text="so 0912345678") == [{"text": "Đã hủy đơn. Lý do: so 0912345678"}]
    assert "0912345678" not in str(real_rasa.user_events("10"))

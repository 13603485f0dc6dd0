"""The example bot behind tachy.

By default Rasa's recorded replies are replayed. With RASA set to its executable, a real one is
trained and asked; with RECORD=1 as well, the recording is written again.
"""

import json
import os
import re
import time
from collections import Counter
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from real_rasa import RASA, SUNNY, TOKEN, TRACKED, TWO, WHY
from servers import Proxy, Upstream, call, texts, wait_until

RECORDING = Path(__file__).with_name("rasa_replies.jsonl")
ACCEPT = {"Accept": "application/json"}


@pytest.fixture(scope="module")
def rasa(request):
    """A request is known by what it asks, and by how many turns its sender has had."""
    real = request.getfixturevalue("real_rasa").url if RASA else None
    replies = {}
    if not real:
        replies = {row["request"]: row for row in map(json.loads, RECORDING.read_text("utf-8").splitlines())}
    turns = Counter()

    async def relay(request):
        body = await request.json() if request.can_read_body else {}
        text = str(body.get("text", body.get("message", ""))).partition(" canary ")[0]
        sender = request.path.split("/")[2] if request.path.endswith("/tracker") else body.get("sender", "")
        key = f"{request.raw_path} {sender} {turns[sender]} {text}"
        if request.path.endswith("/webhook"):
            turns[sender] += 1
        if real:
            url = real + request.raw_path
            async with aiohttp.request(request.method, url, json=body or None, headers=ACCEPT) as answer:
                content = await answer.text()
            replies[key] = {"request": key, "status": answer.status, "type": answer.content_type, "body": content}
        reply = replies[key]
        # A recorded conversation would have expired long ago.
        fresh = re.sub(r'(?<="latest_event_time":)[\d.]+', str(time.time()), reply["body"])
        return web.Response(status=reply["status"], content_type=reply["type"], text=fresh)

    server = Upstream(relay)
    yield server.url
    server.stop()
    if real and os.environ.get("RECORD"):
        lines = [json.dumps(replies[key], ensure_ascii=False) + "\n" for key in sorted(replies)]
        RECORDING.write_text("".join(lines), "utf-8")


@pytest.fixture(scope="module")
def proxy(rasa):
    with Proxy("--upstream", rasa, TACHY_UPSTREAM_TOKEN=TOKEN) as running:
        yield running


def test_two_requests_get_one_answer_without_tachy_and_two_with_it(rasa, proxy):
    message = "kiểm tra đơn hàng rồi xem thời tiết ở Huế"
    assert len(call(f"{rasa}/webhooks/rest/webhook", {"sender": "alone", "message": message}).json) == 1
    assert texts(proxy.say("accented", message)) == texts(proxy.say("bare", TWO)) == [TRACKED, SUNNY]


def test_replies_are_streamed(proxy):
    lines = proxy.say("streamed", TWO, "?stream=true").text.splitlines()
    assert [json.loads(line)["text"] for line in lines] == [TRACKED, SUNNY]


def test_parse_keeps_rasas_fields_and_fits_the_original(rasa, proxy):
    text = " xem thoi tiet o Ddaf Nawngx roi huy don"
    reply = proxy(f"/model/parse?token={TOKEN}", {"text": text}).json
    own = call(f"{rasa}/model/parse?token={TOKEN}", {"text": "xem thời tiết ở Đà Nẵng"}).json
    assert reply["entities"] == [own["entities"][0] | {"start": 17, "end": 28}]
    assert [text[start:end] for start, end in reply["text_tokens"]] == text.split()[:6]
    assert (reply["text"], reply["intent"], reply["intent_ranking"]) == (text, own["intent"], own["intent_ranking"])
    assert set(reply) == {*own, "tachy"}
    assert [query["intent"]["name"] for query in reply["tachy"]["queries"]] == ["ask_weather", "cancel_order"]


def test_our_token_is_never_lent(proxy):
    assert [proxy(path, {"text": "xin chào"}).status for path in ("/model/parse", "/v1/parse")] == [401, 401]
    assert proxy("/conversations/bare/tracker").status == 401
    assert proxy("/model/parse", {"text": "xin chào", "token": TOKEN}).json["intent"]["name"] == "greet"


def test_other_paths_pass_through(proxy):
    assert proxy("/version").json["version"].startswith("3.6.")


def test_the_form_trap_is_impossible(proxy):
    question, held = proxy.say("form", "toi muon huy don va xem thoi tiet o Hue").json
    (button,) = held["buttons"]
    assert (question["text"], button["title"]) == (WHY, "xem thời tiết ở Huế")
    assert proxy.say("form", button["payload"]).json[0]["buttons"] == [button]  # pressed too early
    assert texts(proxy.say("form", "dat nham mau va sai dia chi")) == ["Đã hủy đơn. Lý do: dat nham mau va sai dia chi"]
    assert texts(proxy.say("form", button["payload"])) == [SUNNY]


@pytest.mark.parametrize("sender", ["a b", "Lê/1?x", "+84@zalo", ".."])
def test_no_name_of_a_sender_opens_the_trap(proxy, sender):
    replies = proxy.say(sender, "tôi muốn hủy đơn và xem thời tiết ở Huế")
    assert replies.json
    assert not any("Đã hủy" in text for text in texts(replies))


def test_buttons_hold_the_rest(proxy):
    before = proxy.metric("held_queries_total")
    offer, held = proxy.say("buttons", "phí ship bao nhiêu, với lại xem thời tiết ở Huế").json
    assert (offer["buttons"][0]["title"], held["buttons"][0]["title"]) == ("Giao nhanh", "xem thời tiết ở Huế")
    assert proxy.metric("held_queries_total") == before + 1
    assert texts(proxy.say("buttons", offer["buttons"][0]["payload"])) == [TRACKED]


def test_without_the_tracker_a_message_goes_through_untouched(rasa):
    with Proxy("--upstream", rasa) as blind:
        assert len(blind.say("blind", TWO).json) == 1
        wait_until(lambda: "--enable-api" in blind.log and "TACHY_UPSTREAM_TOKEN" in blind.log)


@pytest.mark.parametrize("mode", ["wit", "LUIS", "dialogflow"])
def test_emulation_gives_what_rasas_own_does(rasa, proxy, mode):
    path = f"/model/parse?token={TOKEN}&emulation_mode={mode}"
    theirs = call(rasa + path, {"text": "xem thời tiết ở Đà Nẵng"}).json
    ours = proxy(path, {"text": "xem thời tiết ở Đà Nẵng"}).json
    assert ours.pop("tachy")
    assert ours | {"responseId": None} == theirs | {"responseId": None}


def test_an_emulated_reply_has_the_correction_and_the_original_offsets(proxy):
    reply = proxy(f"/model/parse?token={TOKEN}&emulation_mode=wit", {"text": "xem thoi tiet o Ddaf Nawngx"}).json
    (city,) = reply["entities"]["city:city"]
    assert (city["value"], city["body"]) == ("Đà Nẵng", "Ddaf Nawngx")
    assert proxy(f"/model/parse?token={TOKEN}&emulation_mode=x", {"text": "a"}).status == 400

"""The example bot behind tachy.

By default Rasa's recorded replies are replayed. With RASA set to its executable, a real one is
trained and asked; with RECORD=1 as well, the recording is written again.
"""

import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from servers import Proxy, Upstream, call, free_port, is_listening, wait_until

EXAMPLES, RECORDING = Path(__file__).parents[2] / "examples", Path(__file__).with_name("rasa_replies.jsonl")
RASA, TOKEN = os.environ.get("RASA"), "s3cret"
ACCEPT = {"Accept": "application/json"}
TWO = "kiem tra don hang roi xem thoi tiet o Hue"
TRACKED, SUNNY, WHY = "Đơn của bạn đang được giao.", "Trời Huế hôm nay nắng.", "Vì sao bạn muốn hủy đơn?"
needs_rasa = pytest.mark.skipif(not RASA, reason="needs a real Rasa; run `make test-rasa`")


@pytest.fixture(scope="module")
def run_rasa(tmp_path_factory):
    folder, processes = shutil.copytree(EXAMPLES / "rasa-bot", tmp_path_factory.mktemp("rasa") / "bot"), []
    options = {"cwd": folder, "env": os.environ | {"RASA_TELEMETRY_ENABLED": "false", "HOME": str(folder.parent)}}
    subprocess.run([RASA, "train"], check=True, **options)

    def run(*arguments, port=None):
        port = port or free_port()
        command = [RASA, "run", "--enable-api", "-i", "127.0.0.1", "-p", str(port), *arguments]
        processes.append(subprocess.Popen(command, **options))
        wait_until(lambda: is_listening(port), 400)
        assert call(f"http://127.0.0.1:{port}/").status == 200
        return f"http://127.0.0.1:{port}"

    yield run
    for process in processes:
        process.kill()


@pytest.fixture(scope="module")
def rasa(request):
    """A request is known by what it asks, and by how many turns its sender has had."""
    real = RASA and request.getfixturevalue("run_rasa")("--auth-token", TOKEN)
    rows, turns = [] if real else map(json.loads, RECORDING.read_text("utf-8").splitlines()), Counter()
    replies = {row["request"]: row for row in rows}

    async def relay(request):
        body = await request.json() if request.can_read_body else {}
        text = str(body.get("text", body.get("message", ""))).partition(" canary ")[0]
        sender = body.get("sender") or "".join(request.path.split("/")[2:3] if "tracker" in request.path else "")
        key = f"{request.raw_path} {sender} {turns[sender]} {text}"
        turns[sender] += request.path.endswith("/webhook")
        if real:
            async with aiohttp.request(
                request.method, real + request.raw_path, json=body or None, headers=ACCEPT
            ) as reply:
                replies[key] = {
                    "request": key,
                    "status": reply.status,
                    "type": reply.content_type,
                    "body": await reply.text(),
                }
        reply = replies[key]
        # A recorded conversation would have expired long ago.
        fresh = re.sub(r'(?<="latest_event_time":)[\d.]+', str(time.time()), reply["body"])
        return web.Response(status=reply["status"], content_type=reply["type"], text=fresh)

    yield (server := Upstream(relay)).url
    server.stop()
    if real and os.environ.get("RECORD"):
        RECORDING.write_text(
            "".join(json.dumps(replies[key], ensure_ascii=False) + "\n" for key in sorted(replies)), "utf-8"
        )


@pytest.fixture(scope="module")
def proxy(rasa):
    with Proxy("--upstream", rasa, TACHY_UPSTREAM_TOKEN=TOKEN) as running:
        yield running


def texts(response):
    return [reply["text"] for reply in response.json]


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


@needs_rasa
def test_as_the_nlu_endpoint_and_then_as_a_loop(rasa, run_rasa, tmp_path):
    port = free_port()
    (tmp_path / "endpoints.yml").write_text(f"nlu:\n  url: http://127.0.0.1:{port}\n  token: {TOKEN}\n")
    dialogue = run_rasa("--endpoints", tmp_path / "endpoints.yml")
    with Proxy("--upstream", rasa, port=port):
        assert texts(call(f"{dialogue}/webhooks/rest/webhook", {"sender": "a", "message": "xem thoi tiet o Hue"})) == [
            SUNNY
        ]
    with Proxy("--upstream", dialogue, port=port) as looping:
        reply = looping("/model/parse", {"text": "xin chào"})
        assert (reply.status, "back to tachy" in reply.json["error"]) == (502, True)

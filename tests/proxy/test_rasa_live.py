"""What only a running Rasa can show: long actions, expiry, JWTs, and tachy as its NLU."""

import time

import jwt
import pytest
from real_rasa import FAQ, JWT_SECRET, OPENING_HOURS, SUNNY, TOKEN, TRACKED, TWO
from servers import Proxy, call, free_port, texts

WEBHOOK = "/webhooks/rest/webhook"


@pytest.fixture(scope="module")
def proxy(real_rasa):
    """It has only the secret for JWTs."""
    with Proxy("--upstream", real_rasa.url, TACHY_UPSTREAM_JWT_SECRET=JWT_SECRET) as running:
        yield running


def test_a_long_action_ends_and_is_in_the_tracker(real_rasa, proxy):
    assert texts(proxy.say("payer", "/pay")) == ["paid"]
    assert [event["text"] for event in real_rasa.user_events("payer")] == ["/pay"]


def test_the_tracker_is_read_with_our_jwt_and_keeps_the_original(real_rasa, proxy):
    assert texts(proxy.say("jwt", TWO, headers={"Authorization": "Bearer theirs"})) == [TRACKED, SUNNY]
    assert [event["metadata"]["tachy"]["original"] for event in real_rasa.user_events("jwt")] == [TWO, TWO]
    assert proxy("/model/parse", {"text": "xin chào"}).status == 401


def test_a_ready_made_jwt_serves_as_the_token(real_rasa):
    token = jwt.encode({"user": {"username": "x", "role": "admin"}, "exp": time.time() + 600}, JWT_SECRET)
    with Proxy("--upstream", real_rasa.url, TACHY_UPSTREAM_TOKEN=token) as proxy:
        assert texts(proxy.say("ready", TWO)) == [TRACKED, SUNNY]


def test_a_form_is_over_once_its_session_has_expired(real_rasa, proxy):
    real_rasa.leave_in_form("yesterday", time.time() - 3700)
    assert texts(proxy.say("yesterday", "/tachy_held xem thời tiết ở Huế")) == [SUNNY]
    real_rasa.leave_in_form("lately", time.time() - 3000)
    assert texts(proxy.say("lately", "dat nham mau")) == ["Đã hủy đơn. Lý do: dat nham mau"]


def test_as_the_nlu_endpoint_and_then_as_a_loop(real_rasa, write):
    port = free_port()
    endpoints = write("endpoints.yml", f"nlu:\n  url: http://127.0.0.1:{port}\n  token: {TOKEN}\n")
    dialogue = real_rasa.run("--endpoints", endpoints)
    with Proxy("--upstream", real_rasa.url, port=port):
        assert texts(call(dialogue + WEBHOOK, {"sender": "a", "message": "xem thoi tiet o Hue"})) == [SUNNY]
    with Proxy("--plugins-dir", write("plugins/faq.py", FAQ).parent, port=port):
        assert texts(call(dialogue + WEBHOOK, {"sender": "a", "message": "mấy giờ mở cửa"})) == [OPENING_HOURS]
    for mode in ([], ["--shadow"]):
        with Proxy("--upstream", dialogue, *mode, port=port) as looping:
            reply = looping("/model/parse", {"text": "xin chào"})
            assert reply.status == 502
            assert "back to tachy" in reply.json["error"]

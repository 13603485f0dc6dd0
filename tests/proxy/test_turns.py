"""What the webhook sends, holds and repeats, before a stub."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web
from servers import Proxy, texts, wait_until

from tachy_proxy.bots.tracker import has_expired

TWO = "bật đèn rồi tắt quạt"
PRESS = "/tachy_held tắt quạt"
FLOW = {"type": "flow", "flow_id": "transfer"}
COMPLETED = {"type": "pattern_completed"}


def collecting(slot):
    return {"type": "pattern_collect_information", "collect": slot}


@pytest.fixture(scope="module")
def proxy(upstream, config_file):
    config = config_file("[upstream]\ntimeout = 2\n[serve.channels.kiosk]\nbuttons = 1\ntitle = 5\npayload = 32\n")
    with Proxy("--upstream", upstream.url, "--config", config) as running:
        yield running


def test_a_turn_may_take_longer_than_a_question(proxy, bot):
    bot.delay = 2.5
    assert texts(proxy.say("a", "bật đèn")) == ["bật đèn"]


def test_the_turns_go_on_when_the_caller_hangs_up(proxy, bot):
    bot.spares_parse = True
    bot.hold_on = "đèn"
    connection = http.client.HTTPConnection("127.0.0.1", proxy.port)
    connection.request("POST", "/webhooks/rest/webhook", json.dumps({"sender": "a", "message": TWO}))
    wait_until(lambda: bot.sent("message"))
    connection.close()
    bot.hold_on = None
    wait_until(lambda: bot.sent("message") == ["bật đèn", "tắt quạt"])


@pytest.mark.parametrize(("text", "reads"), [("bật đèn", 0), ("/greet", 0), ("bat den", 1), (TWO, 2), (PRESS, 1)])
def test_the_tracker_is_read_only_where_it_can_change_what_is_sent(proxy, bot, text, reads):
    proxy.say("a", text)
    assert bot.tracker_reads == reads


@pytest.mark.parametrize(
    ("tracker", "is_free"),
    [
        ({"stack": []}, True),
        ({"stack": [FLOW, collecting("amount")]}, False),
        ({"stack": [COMPLETED, collecting("continue_conversation")]}, True),
        ({"stack": [COMPLETED, collecting("our_own_slot")]}, True),
        ({"stack": [COMPLETED, collecting("continue_conversation"), FLOW, collecting("amount")]}, False),
        ({"stack": [FLOW, {"type": "agent", "state": "waiting_for_input"}]}, False),
        ({"paused": True}, False),
        ({"terminated": True}, False),
    ],
)
def test_rasa_pros_stack_tells_whether_a_flow_is_asking(proxy, bot, tracker, is_free):
    bot.tracker = tracker
    assert texts(proxy.say("a", TWO)) == (["bật đèn", "tắt quạt"] if is_free else [TWO])


def test_rasa_pro_is_asked_not_to_start_a_session(proxy, bot):
    bot.tracker = {"stack": []}
    proxy.say("a", TWO)
    assert "start_session=false" in bot.requests[-2].path


@pytest.mark.parametrize(
    ("extra", "is_held"),
    [
        ({"custom": {"attachment": {"payload": {"buttons": [{"title": "Có"}]}}}}, True),
        ({"custom": {"reply_markup": {"inline_keyboard": [[{"text": "Có"}]]}}}, True),
        ({"custom": {"payload": "quickReplies", "data": [{"title": "Có"}]}}, True),
        ({"custom": {"blocks": [{"elements": [{"type": "button"}]}]}}, True),
        ({"attachment": {"payload": {"elements": [{"buttons": [{"title": "Mua"}]}]}}}, True),
        ({"custom": {"buttons": [], "type": {"chart": [1]}, "payload": [2]}}, False),
    ],
)
def test_buttons_at_any_depth_hold_the_rest(proxy, bot, extra, is_held):
    bot.extra = extra
    proxy.say("a", TWO)
    assert bot.sent("message") == (["bật đèn"] if is_held else ["bật đèn", "tắt quạt"])


@pytest.mark.parametrize(
    ("session_config", "idle_minutes", "is_over"),
    [
        ({"session_expiration_time": 5}, 6, True),
        ({"session_expiration_time": 5}, 4, False),
        ({}, 61, True),
        ({"session_expiration_time": 0}, 9999, False),
        ({"session_expiration_time": 5, "start_session_after_expiry": False}, 6, False),
        (None, 9999, False),
    ],
)
def test_a_form_ends_with_its_session(session_config, idle_minutes, is_over):
    assert has_expired(60 * idle_minutes, session_config) == is_over


def test_a_returning_customer_is_not_stuck_in_a_form(proxy, bot):
    bot.in_form.add("a")
    assert proxy.say("a", PRESS).json[0]["buttons"][0]["payload"] == PRESS
    bot.tracker = {"latest_event_time": time.time() - 3700}
    assert texts(proxy.say("a", PRESS)) == ["tắt quạt"]


@pytest.mark.parametrize(
    "marked", [{"message_id": 1}, {"metadata": {"message_id": "2"}}, {"headers": {"Idempotency-Key": "3"}}]
)
def test_a_repeated_delivery_runs_once_and_gets_the_same_replies(proxy, bot, marked):
    bot.delay = 0.05
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: texts(proxy.say("a", TWO, **marked)), range(3)))
    assert answers == [["bật đèn", "tắt quạt"]] * 3
    assert len(proxy.say("a", TWO, "?stream=true", **marked).text.splitlines()) == 2
    assert bot.sent("message") == ["bật đèn", "tắt quạt"]


def test_an_id_hides_no_other_message(proxy, bot):
    for sender, text, message_id in [("a", "một", "x"), ("b", "một", "x"), ("a", "hai", "x"), ("a", "một", "y")]:
        proxy.say(sender, text, message_id=message_id)
    assert len(bot.sent("message")) == 4


def test_a_failed_delivery_may_be_repeated_only_if_nothing_ran(proxy, bot):
    bot.spares_parse = True
    bot.fail_on = "đèn"
    assert proxy.say("a", TWO, message_id="f").status == 502
    bot.fail_on = "quạt"
    half_done = proxy.say("a", TWO, message_id="f")
    bot.reset()
    again = proxy.say("a", TWO, message_id="f")
    assert (again.status, again.json, bot.sent("message")) == (502, half_done.json, [])
    assert again.json["replies"][0]["text"] == "bật đèn"


def test_held_requests_fit_the_channel_and_long_ones_go_by_a_key(proxy, bot):
    message = "hủy đơn rồi tắt quạt rồi xem thời tiết ở Đà Nẵng"
    _, *offers = proxy.say("a", message, input_channel="kiosk").json
    (short,), (long,) = [offer["buttons"] for offer in offers]
    assert (short, long["title"]) == ({"title": "tắt…", "payload": PRESS}, "xem…")
    assert len(long["payload"].encode()) <= 32
    bot.reset()
    assert "hết hạn" in texts(proxy.say("stranger", long["payload"]))[0]
    proxy.say("a", long["payload"])
    assert bot.sent("message") == ["xem thời tiết ở Đà Nẵng"]


@pytest.mark.parametrize("line", [b"x" * 65536, b'{"text": "%s"}\n' % (b"x" * 65536)], ids=["one line", "many"])
def test_an_endless_stream_is_cut_off(proxy, bot, upstream, line):
    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(1000):
            await response.write(line)
        return response

    upstream.handler = endless
    reply = proxy.say("a", "bật đèn", "?stream=true")
    assert "too large" in json.loads(reply.text.splitlines()[-1])["error"]
    assert len(reply.content) < 17 << 20

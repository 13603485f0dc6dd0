"""Sessions, reviews, replies and slow plugins, behind the proxy."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from aiohttp import web
from servers import Proxy, wait_until

MASK = Path(__file__).parents[2] / "examples/tachy-mask/tachy_mask/__init__.py"
PLUGIN = """
import time
from pathlib import Path

from tachy import Intent, Reply, Understanding, hookimpl

FOLDER = Path(__file__).parent
after = "nlu"

@hookimpl
def normalize(message):
    if message.text == "slow":
        (FOLDER / "started").touch()
        while not (FOLDER / "released").exists():
            time.sleep(0.01)

@hookimpl
def understand(query):
    return Understanding(Intent("rescued", 0.5))

@hookimpl
def review(message):
    if len(message.queries) > 1 and len({query.understanding.intent.name for query in message.queries}) == 1:
        return [message.whole()]

@hookimpl
def reply(replies, session):
    for query, messages in replies:
        for said in messages:
            said["query"] = query and query.text
    if session:
        session.data["count"] = session.data.get("count", 0) + 1
        replies[0].messages[0]["count"] = session.data["count"]
    return replies

@hookimpl
def teardown():
    (FOLDER / "closed").touch()
"""


@pytest.fixture(scope="module")
def proxy(upstream, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "mine.py").write_text(PLUGIN, "utf-8")
    (folder / "mask.py").write_text(MASK.read_text("utf-8"), "utf-8")
    (folder / "tachy.toml").write_text('plugin_paths = ["."]\n[serve]\nplugin_seconds = 50')
    with Proxy("--upstream", upstream.url, "--config", folder / "tachy.toml") as running:
        running.folder = folder
        yield running
        assert not (folder / "closed").exists()
    assert (folder / "closed").exists()


def test_each_named_sender_has_a_session_of_their_own(proxy, bot):
    counts = [proxy.say(sender, "xin chào").json[0].get("count") for sender in ("an", "binh", "an", "default", None)]
    assert counts == [1, 1, 2, None, None]


def test_a_turn_that_the_bot_never_took_leaves_no_mark(proxy, bot):
    bot.fail_on = "quạt"
    assert proxy.say("chi", "/quạt").status == 502
    assert proxy.say("chi", "xin chào").json[0]["count"] == 1


def test_replies_come_grouped_by_query_with_the_notice_under_none(proxy, bot):
    replies = proxy.say("dung", "bật đèn rồi hủy đơn rồi tắt quạt").json
    assert [said["query"] for said in replies] == ["bật đèn", "hủy đơn", None]


def test_the_mask_restores_numbers_in_this_turn_and_in_later_ones(proxy, bot, upstream):
    stream = proxy.say("em", "gọi 0912345678 rồi nhắn tin cho 0987654321", "?stream=true").text
    assert bot.sent("message") == ["gọi 0900000001", "nhắn tin cho 0900000002"]
    assert [json.loads(line)["text"][-10:] for line in stream.splitlines()] == ["0912345678", "0987654321"]
    assert "345" not in str(bot.sent("text"))

    async def remembers(request):
        if request.path.endswith("/webhook"):
            return web.json_response([{"text": "số 0900000002", "buttons": [{"payload": "/call 0900000001"}]}])
        return await bot(request)

    upstream.handler = remembers
    (said,) = proxy.say("em", "xin chào").json
    assert (said["text"], said["buttons"][0]["payload"]) == ("số 0987654321", "/call 0912345678")
    assert proxy.say("stranger", "xin chào").json[0]["text"] == "số 0900000002"


def test_a_review_runs_on_every_route(proxy, bot):
    text = "bật đèn rồi bật quạt ở Huế"
    reply = proxy("/model/parse", {"text": text}).json
    assert (len(bot.sent("text")), bot.sent("text")[-1]) == (3, text)
    assert reply["entities"] == [{"entity": "name", "start": 23, "end": 26, "value": "huế", "x": 1}]
    assert len(proxy("/v1/parse", {"text": text}).json["queries"]) == 1
    assert [said["text"] for said in proxy.say("giang", text).json] == [text]


def test_if_the_nlu_cannot_be_asked_for_a_review_the_bot_gets_the_original(proxy, bot, upstream):
    async def no_api(request):
        return web.Response(status=404) if request.path == "/model/parse" else await bot(request)

    upstream.handler = no_api
    assert [said["text"] for said in proxy.say("ha", "bat den roi tat quat").json] == ["bat den roi tat quat"]


def test_a_fallback_answers_only_where_the_upstream_has_no_intent(proxy, bot):
    names = [proxy("/model/parse", {"text": text}).json["intent"]["name"] for text in ("nlu_fallback", "chào")]
    assert names == ["rescued", "chào"]


def test_a_slow_plugin_holds_up_nobody_else(proxy, bot):
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(proxy.say, "khoa", "slow")
        wait_until((proxy.folder / "started").exists)
        assert [proxy("/health").status, proxy.say("lan", "xin chào").status] == [200, 200]
        assert not slow.done()
        (proxy.folder / "released").touch()
        assert slow.result().status == 200


def test_past_the_time_limit_the_original_is_forwarded(upstream, bot, write):
    write("hangs.py", "import time, tachy\n@tachy.hookimpl\ndef correct(message): time.sleep(600)")
    config = write("t.toml", 'plugin_paths = ["hangs.py"]\n[serve]\nplugin_seconds = 0.1')
    with Proxy("--upstream", upstream.url, "--config", config) as proxy:
        assert proxy.say("a", "xin chao").json[0]["text"] == "xin chao"

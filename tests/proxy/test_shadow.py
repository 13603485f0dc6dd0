"""Shadow mode changes no byte, and writes down what it would have."""

import gzip
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from aiohttp import web
from servers import Proxy, call, wait_until

DEMO = "tim ve tau ddi Hue roi xem thoi tiet o do"
MASK = Path(__file__).parents[2] / "examples/tachy-mask/tachy_mask/__init__.py"
BODIES = {
    "spaced": b'{ "text" : "bat den",\n"message":"b\\u1eadt", "n": 1.10}',
    "no text": b'{"sender": "a", "message": null, "text": ["a"]}',
    "a press": b'{"message": "/tachy_held bat den"}',
    "no JSON": b"\xff{",
    "empty": b"",
    "large": b'{"message": "%s"}' % (b"a" * 2_000_000),
}


@pytest.fixture(scope="module")
def proxy(upstream, config_file):
    config = config_file("[upstream]\ntimeout = 1\n[split]\nreview = false")
    with Proxy("--upstream", upstream.url, "--config", config, "--shadow") as running:
        yield running


@pytest.mark.parametrize("path", ["/model/parse?emulation_mode=x", "/webhooks/rest/webhook?stream=true&a=%20", "/a"])
@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_it_is_transparent(proxy, upstream, bot, path, status, body):
    async def echo(request):
        seen = f"{request.raw_path} {request.headers['Content-Type']} ".encode() + await request.content.read()
        headers = {"Content-Encoding": "gzip", "X-Bot": "1"}
        return web.Response(status=status, body=gzip.compress(seen, mtime=0), headers=headers)

    upstream.handler = echo
    direct, behind = [call(base + path, body, {"Content-Type": "text/x"}) for base in (upstream.url, proxy.url)]
    assert (behind.status, behind.content, behind.headers["X-Bot"]) == (status, direct.content, "1")


def test_it_waits_as_long_as_the_bot_takes_and_asks_it_nothing_else(proxy, bot):
    bot.delay = 1.3
    before = proxy.metric("split_messages_total")
    assert proxy("/model/parse", {"text": DEMO}).status == 200
    assert proxy.say("a", DEMO).status == 200
    wait_until(lambda: proxy.metric("split_messages_total") == before + 2)
    assert (bot.sent("text"), bot.sent("message"), bot.tracker_reads) == ([DEMO], [DEMO], 0)


def test_the_log(upstream, bot, write):
    log = write("shadow.jsonl", "")
    log.chmod(0o644)
    for messages in (["bật đèn", DEMO], [DEMO]):
        with Proxy("--upstream", upstream.url, "--shadow-log", log) as proxy:
            for message in messages:
                proxy.say("0912345678", message)
    first, second = map(json.loads, log.read_text("utf-8").splitlines())
    assert (first["text"], len(first["queries"]), first["messages"], second["messages"]) == (DEMO, 2, 2, 1)
    assert first["intents"]["without"] == {"name": "tim", "confidence": 0.9}
    assert [intent["name"] for intent in first["intents"]["with"]] == ["tìm", "xem"]
    assert datetime.fromisoformat(first["time"]) <= datetime.now(UTC)
    assert first["sender"] == second["sender"]
    assert "0912345678" not in log.read_text("utf-8")
    assert [path.stat().st_mode & 0o077 for path in log.parent.glob("*shadow*")] == [0, 0]


def test_an_nlu_with_side_effects_is_asked_only_the_callers_question(upstream, bot, write, tmp_path):
    config = write("t.toml", "[upstream.mapping]\nhas_side_effects = true")
    with Proxy("--upstream", upstream.url, "--config", config, "--shadow-log", tmp_path / "log") as proxy:
        proxy("/model/parse", {"text": DEMO})
    assert (bot.sent("text"), json.loads((tmp_path / "log").read_bytes())["intents"]) == ([DEMO], None)


def test_a_required_plugin_still_hides_what_it_must(upstream, bot, write, tmp_path):
    folder = write("plugins/mask.py", MASK.read_text("utf-8")).parent
    with Proxy("--upstream", upstream.url, "--plugins-dir", folder, "--shadow-log", tmp_path / "log") as proxy:
        proxy.say("a", "goi so 0912345678")
    assert bot.sent("message") == ["goi so 0900000001"]
    assert "345" not in str([one.body for one in bot.requests if "canary" not in str(one.body)])

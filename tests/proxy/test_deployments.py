from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from real_rasa import FAQ
from servers import Proxy, free_port, wait_until

DEMO = "tim ve tau ddi Hue roi xem thoi tiet o do"
MASK = Path(__file__).parents[2] / "examples/tachy-mask/tachy_mask/__init__.py"
SLOW_PATTERNS = r"""
nlu:
- intent: greet
  examples: |
    - xin chào
- regex: name
  examples: |
    - ^(\w+\s?)+$
    - (a|aa)+$
"""
FRAGILE = """
from tachy import hookimpl

@hookimpl
def protect(message):
    assert "boom" not in message.text, message.text
"""


def test_with_no_upstream_the_built_in_nlu_answers_behind_the_token():
    with Proxy(TACHY_TOKEN="key") as proxy:
        assert [proxy(path, {"text": DEMO}).status for path in ("/model/parse", "/v1/parse?token=x")] == [401, 401]
        assert [proxy(path).status for path in ("/health", "/playground", "/metrics", "/other")] == [200, 200, 401, 404]
        reply = proxy("/model/parse", {"text": DEMO, "token": "key"}).json
        assert (reply["intent"]["name"], reply["entities"][-1]["value"]) == ("transport_ticket", "Huế")
        assert proxy("/model/parse?token=key", {"text": ""}).json["intent"]["name"] == "nlu_fallback"
        pressed = proxy("/model/parse?token=key", {"text": '/buy{"size": "m"}'}).json
        assert pressed["intent"] == {"name": "buy", "confidence": 1}
        assert pressed["entities"] == [{"entity": "size", "value": "m", "start": 4, "end": 17}]
        assert len(proxy("/v1/parse", {"text": [DEMO] * 20}, {"Authorization": "Bearer key"}).json) == 20
        assert proxy("/v1/parse?token=key", {"text": "a" * 2001}).status == 422


def test_joined_intents_context_and_a_failing_plugin(upstream, bot, write):
    write("fragile.py", FRAGILE)
    config = write(
        "t.toml", 'plugin_paths = ["fragile.py"]\n[serve]\njoin_intents = true\ncontext_turns = 2\nmax_senders = 2'
    )
    with Proxy("--upstream", upstream.url, "--config", config) as proxy:
        assert proxy("/model/parse", {"text": DEMO}).json["intent"]["name"] == "tìm+xem"

        def follow_up(sender, others=()):
            for name in (sender, *others):
                proxy.say(name, "tìm khách sạn ở Vinh")
            return proxy.say(sender, "ở đó có mưa không").json[0]["text"].split()[1]

        assert [follow_up(sender) for sender in ("an", "default", None, "")] == ["Vinh", "đó", "đó", "đó"]
        assert follow_up("crowded out", ["b", "c"]) == "đó"
        assert proxy.say("a", f"boom {DEMO}").json[0]["text"] == f"boom {DEMO}"
        assert ("fragile" in proxy.log, "boom" in proxy.log) == (True, False)


def test_a_required_plugin_sees_all_that_is_sent_or_nothing_is(upstream, bot, write):
    folder = write("plugins/mask.py", MASK.read_text("utf-8")).parent
    with Proxy("--upstream", upstream.url, "--plugins-dir", folder) as proxy:
        reply = proxy("/model/parse/", {"text": "goi so 0912 345 678"}).json
        assert [reply["entities"][0][key] for key in ("start", "end", "value")] == [7, 19, "0912 345 678"]
        proxy.say("a", "hủy đơn")
        assert proxy.say("a", "so 0912345678").json[0]["text"] == "so 0912345678"
        assert bot.sent("message")[-1] == "so 0900000001"
        assert proxy("/model/parse", {"text": "0912345678 " * 200}).status == 503
        assert "345" not in str([one.body for one in bot.requests if "canary" not in str(one.body)])


def test_a_hosted_nlus_token_is_lent_only_to_those_with_ours(upstream, bot, write):
    async def wit(request):
        return web.json_response({"intents": [{"name": request.headers.get("Authorization"), "confidence": 1}]})

    upstream.handler = wit
    config = write("t.toml", f'[upstream]\nurl = "{upstream.url}"\npreset = "wit"')
    with Proxy("--config", config, TACHY_UPSTREAM_TOKEN="wit") as proxy:
        assert proxy("/model/parse", {"text": "a"}).json["intent"]["name"] == "nlu_fallback"
        assert proxy("/model/parse?token=own", {"text": "a"}).json["intent"]["name"] == "Bearer own"
        assert proxy("/apps").status == 404
    with Proxy("--config", config, TACHY_UPSTREAM_TOKEN="wit", TACHY_TOKEN="key") as proxy:
        assert proxy("/model/parse?token=key", {"text": "a"}).json["intent"]["name"] == "Bearer wit"


def test_a_loop_is_detected(upstream, bot):
    port = free_port()
    with Proxy("--upstream", f"http://127.0.0.1:{port}", port=port) as proxy:
        replies = [proxy("/model/parse", {"text": "a"}), proxy.say("a", "b"), proxy("/status"), proxy("/health")]
        assert [reply.status >= 500 for reply in replies] == [True] * 4

    async def forward(request):  # as Rasa does, with no headers
        body = await request.json() if request.can_read_body else {}
        async with aiohttp.request("POST", f"http://127.0.0.1:{port}/model/parse", json=body) as reply:
            return web.json_response(await reply.json())

    upstream.handler = forward
    with Proxy("--upstream", upstream.url, port=port) as proxy:
        assert "back to tachy" in proxy("/model/parse", {"text": "a"}).json["error"]


def test_sigterm_finishes_the_turns_under_way(upstream, bot):
    bot.delay = 0.4
    with Proxy("--upstream", upstream.url) as proxy, ThreadPoolExecutor() as pool:
        answer = pool.submit(proxy.say, "a", DEMO)
        wait_until(lambda: bot.sent("message"))
        proxy.process.terminate()
        assert len(answer.result().json) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--upstream", "http://127.0.0.1:{free}", "--workers", "2"], "give --redis"),
        (["--upstream", "localhost:5005"], "must be like http://"),
        (["--redis", "redis://127.0.0.1:{free}"], "cannot use Redis"),
        (["--port", "{taken}"], "cannot listen"),
        (["--shadow"], "needs an --upstream"),
    ],
)
def test_start_up_names_what_is_wrong(tachy, upstream, arguments, message):
    done = tachy(
        "serve", "--port", free_port(), *(one.format(free=free_port(), taken=upstream.port) for one in arguments)
    )
    assert done.returncode
    assert message in done.err


def test_the_log_and_the_root_lead_to_the_playground_and_a_retrieval_intent_has_its_response(write):
    with Proxy("--plugins-dir", write("plugins/faq.py", FAQ).parent) as proxy:
        assert f"{proxy.url}/playground" in proxy.log
        assert proxy("/").text == proxy("/playground").text
        reply = proxy("/model/parse", {"text": "mấy giờ mở cửa"}).json
    assert reply["intent"] == {"name": "faq", "confidence": 0.9, "full_retrieval_intent_name": "faq/hours"}
    assert reply["response_selector"]["all_retrieval_intents"] == ["faq"]
    assert reply["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/hours"


@pytest.mark.parametrize("plugins", ["", 'plugins = ["spelling", "split", "nlu"]'])
def test_the_upstream_takes_the_place_of_a_configured_nlu(upstream, bot, write, plugins):
    config = write("my-bot/tachy.toml", f'{plugins}\n[nlu]\nmodel = "never-loaded"')
    with Proxy("--config", config, "--upstream", upstream.url) as proxy:
        assert proxy("/model/parse", {"text": DEMO}).json["intent"]["name"] == "tìm"
        assert len(proxy.say("a", DEMO).json) == 2


def test_a_slow_pattern_in_the_vocabulary_freezes_nothing(upstream, bot, write):
    vocabulary = write("nlu.yml", SLOW_PATTERNS)
    with Proxy("--upstream", upstream.url, "--vocabulary", vocabulary) as proxy:
        for message in (
            "cho mình hỏi đơn hàng của mình đặt từ tuần trước bao giờ mới được giao vậy shop?",
            "a" * 99 + "!",
        ):
            assert proxy.say("a", message).status == 200

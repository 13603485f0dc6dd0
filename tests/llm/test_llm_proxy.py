"""The plugin inside a real `tachy serve`, in front of a bot that is unsure of transfers."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web
from servers import Proxy, Upstream, wait_until
from stand_ins import request

CONFIG = """
plugins = ["spelling", "split", "llm"]
[llm]
url = "{url}/v1"
model = "small"
timeout = 8
calls_at_once = 1
"""


async def unsure_bot(http_request):
    body = await http_request.json() if http_request.can_read_body else {}
    text = body.get("text", "")
    intent = {"name": "balance", "confidence": 0.4 if "gửi" in text else 0.99}
    ranking = [intent, {"name": "transfer", "confidence": 0.01}]
    return web.json_response({"text": text, "intent": intent, "intent_ranking": ranking, "entities": []})


@pytest.fixture(scope="module")
def proxy(llm_server, tmp_path_factory):
    bot = Upstream(unsure_bot)
    config = tmp_path_factory.mktemp("llm") / "tachy.toml"
    config.write_text(CONFIG.format(url=llm_server.url))
    with Proxy("--upstream", bot.url, "--config", config) as running:
        yield running
        assert "gửi" not in running.log
    bot.stop()


def test_the_llms_intent_reaches_the_caller_and_the_call_is_counted(proxy, llm):
    llm.answers(request("gửi tiền cho mẹ", "transfer"))
    calls = proxy.metric("llm_calls_total")
    assert proxy("/model/parse", {"text": "gửi tiền cho mẹ"}).json["intent"] == {"name": "transfer", "confidence": 0.7}
    assert proxy.metric("llm_calls_total") == calls + 1
    assert proxy.metric('llm_outcomes_total{outcome="changed",task="review"}') == 1


def test_a_server_that_hangs_holds_up_nobody_else_and_costs_no_correction(proxy, llm):
    llm.is_awake.clear()
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(proxy, "/v1/parse", {"text": "gửi tiền cho bố được ko"})
        wait_until(lambda: llm.bodies)
        for text in ("xem số dư", "gửi tiền cho chị"):
            assert proxy("/model/parse", {"text": text}).json["intent"]["name"] == "balance"
        assert not slow.done()
        late = slow.result().json
    assert (late["corrected"], late["data"]["llm"]["outcome"]) == ("gửi tiền cho bố được không", "timeout")
    assert proxy.metric("plugin_failures") == 0

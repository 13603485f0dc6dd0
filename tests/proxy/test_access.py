"""Nothing is computed or stored for a caller whom the upstream refuses."""

import pytest
from aiohttp import web
from servers import Proxy, Upstream, texts
from stub_bot import Bot

GOOD = {"X-Shop": "open sesame"}
HOTEL = "tìm khách sạn ở {}"
FOLLOW_UP = "ở đó có mưa không"


@pytest.fixture(scope="module")
def gateway():
    """It wants a header on every route, or with `only_posts` refuses every GET to a webhook."""

    async def guard(request):
        if request.headers.get("X-Shop") != GOOD["X-Shop"] and request.headers.get("X-Shop") != "only posts":
            return web.json_response({"reason": "who?"}, status=401)
        if request.headers["X-Shop"] == "only posts" and request.path == "/webhooks/rest/":
            return web.Response(status=403)
        return await server.bot(request)

    server = Upstream(guard)
    server.bot = Bot()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def proxy(gateway, config_file):
    config = config_file("[serve]\ncontext_turns = 2")
    with Proxy("--upstream", gateway.url, "--config", config) as running:
        yield running


@pytest.mark.parametrize("path", ["/model/parse", "/v1/parse", "/webhooks/rest/webhook"])
def test_a_refused_caller_costs_no_work_and_leaves_no_mark(proxy, path):
    proxy.say("an", HOTEL.format("Vinh"), headers=GOOD)
    before = proxy.metric("messages_total")
    body = {"text": HOTEL.format("Huế")}
    if path != "/v1/parse":
        body |= {"message": body["text"], "sender": "an", "message_id": "an"}
    refused = proxy(path, body, {"X-Shop": "guess"})
    assert (refused.status, refused.json, proxy.metric("messages_total")) == (401, {"reason": "who?"}, before)
    assert texts(proxy.say("an", FOLLOW_UP, headers=GOOD)) == ["ở Vinh có mưa không"]


def test_a_refused_caller_gets_no_replies_by_repeating_an_id(proxy):
    assert proxy.say("an", "bật đèn", headers=GOOD, message_id="1").status == 200
    assert proxy.say("an", "bật đèn", message_id="1").status == 401


def test_credentials_are_tried_once(proxy, gateway):
    proxy("/model/parse", {"text": "a"}, GOOD)
    gateway.bot.reset()
    proxy("/model/parse", {"text": "a"}, GOOD | {"X-Request-Id": "new"})
    assert len(gateway.bot.requests) == 1


def test_a_gateway_that_allows_only_the_webhook_loses_no_message(proxy):
    answers = [texts(proxy.say("binh", "bat den", headers={"X-Shop": "only posts"})) for _ in range(2)]
    assert answers == [["bat den"], ["bật đèn"]]

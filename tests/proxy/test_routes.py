import asyncio
import gzip
import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import jsonschema
import pytest
from aiohttp import web
from servers import Proxy, call

DEMO = "tim ve tau ddi Hue roi xem thoi tiet o do"


@pytest.fixture(scope="module")
def proxy(upstream, config_file):
    config = config_file("[upstream]\ntimeout = 1.5\n")
    with Proxy("--upstream", upstream.url, "--config", config, TACHY_UPSTREAM_TOKEN="ours") as running:
        yield running
        assert not any(secret in running.log for secret in ("ours", "theirs", "Huế", "đèn"))


@pytest.mark.parametrize("text", ["bật đèn phòng khách", '/greet{"a": "ko va ko"}', "", "ko va " * 400])
def test_these_cost_one_call_with_unchanged_text(proxy, bot, text):
    reply = proxy("/model/parse", {"text": text, "message_id": "m"}).json
    assert (bot.sent("text"), set(bot.sent("message_id"))) == ([text], {"m"})
    assert (reply["text"], reply["extra"]) == (text, 1)


def test_the_reply_is_the_first_querys_with_offsets_into_the_original(proxy, bot):
    response = proxy("/model/parse", {"text": DEMO})
    assert sorted(bot.sent("text")) == ["tìm vé tàu đi Huế", "xem thời tiết ở Huế"]
    assert response.json["intent"] == {"name": "tìm", "confidence": 0.9}
    assert response.json["entities"] == [{"entity": "name", "start": 15, "end": 18, "value": "huế", "x": 1}]
    assert response.json["tachy"]["queries"][1]["entities"][0]["inferred"]
    assert response.headers["Access-Control-Allow-Origin"] == "*"


def test_only_the_callers_credentials_and_cookies_are_sent(proxy, bot):
    proxy("/model/parse?token=theirs", {"text": "a"}, {"Authorization": "Bearer jwt"})
    assert (bot.requests[-1].path, bot.requests[-1].headers["Authorization"]) == (
        "/model/parse?token=theirs",
        "Bearer jwt",
    )
    for path in ("/model/parse", "/v1/parse", "/status"):
        proxy(path, {"text": "{token}"})
        assert (bot.requests[-1].body["text"], "token" in bot.requests[-1].path) == ("{token}", False)
        assert not {"Authorization", "Cookie"} & set(bot.requests[-1].headers)


def test_v1_parse_follows_its_description(proxy, bot):
    description = proxy("/openapi.json").json
    schema = description["paths"]["/v1/parse"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    one = proxy("/v1/parse", {"text": "o do co mua khong", "context": ["tìm khách sạn ở Vinh"]}).json
    many = proxy("/v1/parse", {"texts": [DEMO, "", "a" * 2001]}).json
    for reply in (one, many):
        jsonschema.validate(reply, schema | {"components": description["components"]})
    assert set(one["queries"][0]) == set(description["components"]["schemas"]["Query"]["required"])
    assert one["queries"][0]["text"] == "ở Vinh có mưa không"
    assert [(len(result["queries"]), len(result["errors"])) for result in many] == [(2, 0), (0, 0), (1, 1)]


@pytest.mark.parametrize("path", ["/model/parse", "/v1/parse", "/webhooks/rest/webhook"])
@pytest.mark.parametrize("body", [b"{", b"[]", b"{}", b'{"text": 1, "message": 1}', b"\xff", b"[" * 100_000])
def test_a_bad_body_is_a_400(proxy, bot, path, body):
    assert (proxy(path, body).status, bot.sent("message")) == (400, [])


@pytest.mark.parametrize("path", ["/model/parse", "/webhooks/rest/webhook", "/anything"])
def test_a_large_body_is_refused_before_it_is_sent(proxy, path):
    connection = http.client.HTTPConnection("127.0.0.1", proxy.port, timeout=10)
    connection.request("POST", path, headers={"Content-Length": str(2**20 + 1)})
    assert connection.getresponse().status == 413


def test_a_failing_upstream_gives_the_cause_and_no_intent(proxy, upstream, bot):
    def parse():
        reply = proxy("/model/parse?token=theirs", {"text": DEMO})
        return reply.status, *reply.json.values()

    bot.fail_on = "xem"
    assert parse() == (502, "the upstream answered 500")
    bot.delay = 3
    assert parse() == (504, "the upstream did not answer in time")
    upstream.stop()
    assert parse()[1].startswith("cannot reach the upstream")
    upstream.start()
    bot.reset()
    assert parse()[0] == 200


def test_a_failed_turn_is_not_retried_and_earlier_replies_are_kept(proxy, bot):
    bot.fail_on = "quạt"
    bot.spares_parse = True
    message = "bật đèn rồi tắt quạt rồi mở nhạc"
    reply = proxy.say("a", message)
    assert (reply.status, reply.json["replies"][0]["text"], reply.json["unsent"]) == (502, "bật đèn", ["mở nhạc"])
    assert bot.sent("message") == ["bật đèn", "tắt quạt"]
    first, last = map(json.loads, proxy.say("a", message, "?stream=true").text.splitlines())
    assert (first["text"], last["error"]) == ("bật đèn", "the upstream answered 500")


def test_one_senders_messages_never_interleave(proxy, bot):
    bot.delay = 0.03
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda n: proxy.say("same", f"bật đèn số {n} rồi tắt quạt số {n}").json, range(4)))
    numbers = [text[-1] for text in bot.sent("message")]
    assert numbers[::2] == numbers[1::2]
    assert [[one["text"][-1] for one in reply] for reply in replies] == [[str(n)] * 2 for n in range(4)]


def test_metadata_goes_with_every_turn_and_context_is_off(proxy, bot):
    proxy("/webhooks/rest/webhook", {"sender": "b", "message": DEMO, "metadata": {"a": 1}})
    metadata = [one.body["metadata"] for one in bot.requests if one.body.get("message")]
    assert metadata == [{"a": 1, "tachy": {"original": DEMO, "turn": turn}} for turn in (1, 2)]
    assert proxy.say("b", "ở đó có mưa không").json[0]["text"] == "ở đó có mưa không"


def test_other_requests_pass_through_as_they_are(proxy, upstream, bot):
    async def echo(request):
        content = gzip.compress(b" ".join([request.method.encode(), request.raw_path.encode(), await request.read()]))
        return web.Response(
            status=418, body=content, headers=[("Content-Encoding", "gzip"), ("X-A", "1"), ("X-A", "2")]
        )

    upstream.handler = echo
    connection = http.client.HTTPConnection("127.0.0.1", proxy.port)
    connection.request("PUT", "//a%2Fb/c?x=%20+1&x=2", b"\x00\xff")
    reply = connection.getresponse()
    assert (reply.status, reply.headers.get_all("X-A")) == (418, ["1", "2"])
    assert gzip.decompress(reply.read()) == b"PUT //a%2Fb/c?x=%20+1&x=2 \x00\xff"


def test_websockets_pass_through(proxy, upstream, bot):
    async def echo(request):
        socket = web.WebSocketResponse(protocols=["chat"])
        await socket.prepare(request)
        await socket.send_str(request.query_string + await socket.receive_str())
        await socket.send_bytes(await socket.receive_bytes())
        await socket.close(code=4001)
        return socket

    async def talk():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{proxy.url}/s?a=1", protocols=["chat"]) as s,
        ):
            await s.send_str("à")
            await s.send_bytes(b"\x00")
            return [s.protocol, *[(await s.receive()).data for _ in range(3)]]

    upstream.handler = echo
    assert asyncio.run(talk()) == ["chat", "a=1à", b"\x00", 4001]


def test_metrics_count_without_naming(proxy, bot):
    before = proxy.metric("split_messages_total")
    proxy.say("private-name", DEMO)
    assert proxy.metric("split_messages_total") == before + 1
    assert "private" not in call(f"{proxy.url}/metrics").text


def test_until_stops_before_the_nlu(proxy, bot):
    corrected = proxy("/v1/parse", {"text": DEMO, "until": "correct"}).json
    (split,) = proxy("/v1/parse", {"texts": [DEMO], "until": "rewrite"}).json
    assert (corrected["corrected"][:6], corrected["queries"]) == ("tìm vé", [])
    assert [query["intent"] for query in split["queries"]] == [None, None]
    assert (proxy("/v1/parse", {"text": DEMO, "until": "soon"}).status, bot.requests) == (400, [])


def test_the_context_is_bounded(proxy, bot):
    statuses = [proxy("/v1/parse", {"text": "a", "context": ["b"] * turns}).status for turns in (1000, 1001)]
    assert statuses == [200, 400]

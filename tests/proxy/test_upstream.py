import asyncio
import json
import pickle

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from tachy import Config, Pipeline, TachyError
from tachy_upstream import UpstreamError, UpstreamSettings
from tachy_upstream.replies import read_reply

TEXT = "🙂 đặt vé đi Huế"


def ask(upstream, reply, **settings):
    seen = {}

    async def handler(request):
        seen.update(line=f"{request.method} {request.path}", query=dict(request.query), body=await request.text())
        seen["authorization"] = request.headers.get("Authorization")
        return web.json_response(reply)

    upstream.handler = handler
    return Pipeline(Config(["upstream"], {"upstream": {"url": upstream.url, **settings}})).parse(TEXT), seen


@pytest.fixture(autouse=True)
def token(monkeypatch, bot):
    monkeypatch.setenv("TACHY_UPSTREAM_TOKEN", "key")


def test_fpt(upstream):
    entity = {"entity": "city", "start": 12, "end": 15, "value": "Huế", "real_value": "hue"}
    reply = {"status": {"code": 200}, "data": {"intents": [{"label": "book", "confidence": 0.8}], "entities": [entity]}}
    result, seen = ask(upstream, reply, preset="fpt")
    assert (seen["line"], seen["authorization"]) == ("POST /api/v3/predict", "Bearer key")
    assert json.loads(seen["body"]) == {"content": TEXT, "save_history": False}
    assert (result.queries[0].intent, result.queries[0].entities) == (
        ("book", 0.8),
        [("city", "hue", 12, 15, False, "Huế", None, None)],
    )
    assert "status 400" in ask(upstream, {"status": {"code": 400}}, preset="fpt")[0].errors[0].message


@pytest.mark.parametrize("start", [12, 13, 20], ids=["code points", "UTF-16", "bytes"])
def test_wit_whatever_its_offsets_count(upstream, start):
    entity = {"name": "city", "role": "to", "start": start, "end": start + 3, "body": "Huế", "value": "Huế"}
    result, seen = ask(upstream, {"intents": [], "entities": {"city:to": [entity]}}, preset="wit")
    assert (seen["line"], seen["query"]) == ("GET /message", {"q": TEXT, "v": "20200513"})
    assert (result.queries[0].intent, result.queries[0].entities) == (
        None,
        [("city", "Huế", 12, 15, False, "Huế", "to", None)],
    )


def test_a_custom_mapping(upstream):
    mapping = {"path": "/nlu", "body": {"in": ["{text}"]}, "intent": "out.0.label", "entities": "out.0.slots"}
    result, seen = ask(
        upstream,
        {"out": [{"label": "book", "slots": [{"entity": "city", "value": "huế"}]}]},
        preset="custom",
        mapping=mapping,
    )
    assert (json.loads(seen["body"]), result.queries[0].intent.name) == ({"in": [TEXT]}, "book")
    assert result.queries[0].entities[0][:4] == ("city", "huế", 12, 15)


def test_the_command_line_asks_the_upstream_and_never_falls_back(tachy, upstream, bot):
    done = tachy("parse", "bat den roi tat quat", "--json", "--upstream", upstream.url)
    assert [query["intent"]["name"] for query in json.loads(done.out)["queries"]] == ["bật", "tắt"]
    bot.fail_on = "bật"
    done = tachy("parse", "bật đèn", "--json", "--upstream", upstream.url)
    assert (json.loads(done.out)["queries"][0]["intent"], done.returncode) == (None, 3)
    assert "answered 500" in done.err


def test_it_works_after_pickling_and_inside_an_event_loop(upstream):
    pipeline = pickle.loads(pickle.dumps(Pipeline(Config(["upstream"], {"upstream": {"url": upstream.url}}))))

    async def parse():
        return pipeline.parse("bật đèn")

    assert asyncio.run(parse()).queries[0].intent.name == "bật"


def test_eval_scores_an_upstream(tachy, upstream, write):
    done = tachy(
        "eval", write("a.csv", "text,intent\nbật đèn,bật\ntắt quạt,tắt\n"), "--upstream", upstream.url, "--json"
    )
    scores = {row["name"]: (row["without"], row["with"]) for row in json.loads(done.out)["scores"]}
    assert (scores["as given"], scores["no diacritics"]) == ((100, 100), (0, 100))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "needs a `url`"),
        ({"url": "http://a:b@127.0.0.1"}, "credentials"),
        ({"url": "http://127.0.0.1", "mapping": {"pth": "/"}}, "valid ones: .*path"),
        ({"url": "http://127.0.0.1", "preset": "custom"}, "must put {text}"),
    ],
)
def test_bad_settings_are_named(table, message):
    with pytest.raises(TachyError, match=message):
        Pipeline(Config(["upstream"], {"upstream": table}))


KEYS = st.sampled_from(["name", "confidence", "entity", "start", "end", "value", "role", "body"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 20) | st.floats(-2, 2) | st.sampled_from(["", "Huế", "("]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
)


@given(
    JSON | st.fixed_dictionaries({"intent": JSON, "intents": JSON, "entities": st.lists(st.dictionaries(KEYS, JSON))})
)
@pytest.mark.parametrize("preset", ["rasa", "wit"])
def test_any_reply_is_understood_or_refused(preset, reply):
    try:
        intent, slots, _ = read_reply(reply, TEXT, UpstreamSettings(preset=preset).nlu_mapping())
    except UpstreamError:
        return
    assert intent is None or 0 <= intent.confidence <= 1
    assert all(0 <= slot.start <= slot.end <= len(TEXT) for slot in slots)


def test_wit_keeps_an_interval(upstream):
    interval = {"from": {"grain": "hour", "value": "2027-01-05T08:00"}, "to": {"value": "2027-01-05T10:00"}}
    entity = {"name": "wit$datetime", "type": "interval", "start": 12, "end": 15, "body": "Huế", **interval}
    result, _ = ask(upstream, {"intents": [], "entities": {"wit$datetime:datetime": [entity]}}, preset="wit")
    assert result.queries[0].entities[0].value == interval

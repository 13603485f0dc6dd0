"""Bots that a mapping describes. Dialogflow ES is a mock, made from the field names of Google's client library."""

import json
import re

import jwt
import pytest
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from servers import Proxy, Upstream, texts

from tachy import Config, Pipeline, TachyError
from tachy_upstream import UpstreamSettings
from tachy_upstream.chat import read_answer

KEY = rsa.generate_private_key(65537, 2048)
ROUTE = re.compile(r"/v2/projects/shop/agent/sessions/([^/]{1,36}):detectIntent")
WHY = "Vì sao?"
OWN_BOT = """
[upstream]
url = "{url}"
preset = "custom"

[upstream.chat]
path = "/chat/{{sender}}"
headers = {{ X-Key = "{{token}}" }}
body = {{ say = "{{text}}", typed = "{{original}}" }}
replies = "data.messages"
reply_text = "content"
waiting = [{{ "data.state" = "ask*" }}]
"""


class Dialogflow:
    """It echoes. `hủy` starts slot filling, which takes the next text whatever it is."""

    def __init__(self):
        self.filling = set()

    async def __call__(self, request):
        try:
            claims = jwt.decode(request.headers["Authorization"].removeprefix("Bearer "), KEY.public_key(), ["RS256"])
        except (KeyError, jwt.PyJWTError):
            return web.json_response({"error": {"code": 401, "status": "UNAUTHENTICATED"}}, status=401)
        assert claims["scope"].endswith("/auth/dialogflow")
        session = ROUTE.fullmatch(request.path)[1]
        query = (await request.json())["queryInput"]["text"]
        assert query["languageCode"] == "vi"
        result = {"intent": {"displayName": "any"}, "allRequiredParamsPresent": True}
        reply = query["text"]
        if session in self.filling:
            self.filling.remove(session)
            reply = f"Lý do: {reply}"
        elif "hủy" in reply:
            self.filling.add(session)
            del result["allRequiredParamsPresent"]  # what is false is left out
            reply = WHY
        return web.json_response({"queryResult": result | {"fulfillmentMessages": [{"text": {"text": [reply]}}]}})


@pytest.fixture(scope="module")
def dialogflow(tmp_path_factory):
    server = Upstream(Dialogflow())
    folder = tmp_path_factory.mktemp("dialogflow")
    pem = KEY.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    account = {"client_email": "bot@example.com", "private_key_id": "1", "private_key": pem.decode()}
    (folder / "key.json").write_text(json.dumps(account))
    url = f"{server.url}/v2/projects/shop/agent"
    (folder / "t.toml").write_text(f'[upstream]\nurl = "{url}"\npreset = "dialogflow"\nservice_account = "key.json"')
    with Proxy("--config", folder / "t.toml") as proxy:
        yield proxy
    server.stop()


def test_dialogflow_gets_one_turn_for_each_request(dialogflow):
    sender = "Lê/" + "x" * 50
    assert dialogflow.say(sender, "bat den roi tat quat").json == [
        {"recipient_id": sender, "text": "bật đèn"},
        {"recipient_id": sender, "text": "tắt quạt"},
    ]


def test_slot_filling_gets_no_request_and_its_answer_as_typed(dialogflow):
    question, offer = dialogflow.say("an", "hủy đơn rồi tắt quạt").json
    press = offer["buttons"][0]["payload"]
    assert question["text"] == WHY
    assert dialogflow.say("an", press).json[0]["buttons"] == offer["buttons"]
    assert texts(dialogflow.say("binh", "bat den")) == ["bật đèn"]
    assert texts(dialogflow.say("an", "dat nham mau")) == ["Lý do: dat nham mau"]
    assert texts(dialogflow.say("an", press)) == ["tắt quạt"]


@pytest.mark.parametrize("headers", [{"X-Real-IP": "127.0.0.1"}, {"Origin": "https://shop.example"}])
def test_without_a_token_of_ours_the_key_serves_only_this_machine(dialogflow, headers):
    assert dialogflow.say("an", "bật đèn", headers=headers).status == 401


def test_tachys_own_routes_never_ask_dialogflow(dialogflow):
    assert len(dialogflow("/v1/parse", {"text": "bat den roi tat quat"}).json["queries"]) == 2
    with pytest.raises(TachyError, match="only takes turns"):
        Pipeline(Config(["upstream"], {"upstream": {"url": dialogflow.url, "preset": "dialogflow"}}))


def read(**result):
    return read_answer({"queryResult": result}, UpstreamSettings(preset="dialogflow").chat_mapping())


def test_no_kind_of_dialogflow_reply_is_lost():
    card = {"card": {"title": "Áo"}}
    for_facebook = {"text": {"text": ["chào"]}, "platform": "FACEBOOK"}
    choice = {"quickReplies": {"title": "Màu?", "quickReplies": ["đỏ"]}}
    replies = [{"text": {"text": ["a", "b"]}}, choice, {"image": {"imageUri": "a.png"}}, card, for_facebook]
    assert read(fulfillmentMessages=replies, fulfillmentText="a").messages == [
        {"text": "a"},
        {"text": "b"},
        {"text": "Màu?", "buttons": [{"title": "đỏ", "payload": "đỏ"}]},
        {"image": "a.png"},
        {"custom": card},
        {"custom": for_facebook},
    ]
    assert read(fulfillmentText="a").messages == [{"text": "a"}]


@pytest.mark.parametrize(
    ("result", "is_waiting"),
    [
        ({}, False),
        ({"intent": {"displayName": "a"}}, True),
        ({"intent": {"displayName": "a"}, "cancelsSlotFilling": True}, False),
        ({"outputContexts": [{"name": "s/contexts/x_id_dialog_context", "lifespanCount": 2}]}, True),
        ({"outputContexts": [{"name": "s/contexts/order-followup", "lifespanCount": 2}]}, True),
        ({"outputContexts": [{"name": "s/contexts/order-followup"}, {"name": "cart", "lifespanCount": 5}]}, False),
    ],
)
def test_when_dialogflow_is_waiting(result, is_waiting):
    assert read(**result).is_waiting == is_waiting


def test_a_bot_of_ones_own_behind_our_token(upstream, bot, write):
    seen = []

    async def chat(request):
        body = await request.json()
        seen.append((request.raw_path, request.headers["X-Key"], body["typed"]))
        state = "asking" if "hủy" in body["say"] else "done"
        return web.json_response({"data": {"messages": [{"content": body["say"]}], "state": state}})

    upstream.handler = chat
    config = write("t.toml", OWN_BOT.format(url=upstream.url))
    with Proxy("--config", config, TACHY_TOKEN="key", TACHY_UPSTREAM_TOKEN="theirs") as proxy:
        assert (proxy.say("a", "bật đèn").status, seen) == (401, [])
        message = "bật đèn rồi hủy đơn rồi tắt quạt"
        *answers, offer = proxy.say("a/{token}", message, "?token=key").json
        assert ([said["text"] for said in answers], offer["buttons"][0]["title"]) == (
            ["bật đèn", "hủy đơn"],
            "tắt quạt",
        )
        assert proxy.say("..", "bật đèn", "?token=key").status == 400
    assert seen == [("/chat/a%2F%7Btoken%7D", "theirs", message)] * 2


def test_a_bot_that_takes_a_form_and_answers_in_plain_text(upstream, bot, write):
    async def chat(request):
        return web.Response(text=(await request.post())["q"] + "!")

    upstream.handler = chat
    config = write("t.toml", '[upstream]\npreset = "custom"\n[upstream.chat]\nform = { q = "{text}" }\nwaiting = []')
    with Proxy("--config", config, "--upstream", upstream.url) as proxy:
        assert texts(proxy.say("a", "bat den roi tat quat")) == ["bật đèn!", "tắt quạt!"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('[upstream.chat]\npath = "/"', 'set preset = "custom"'),
        ('preset = "custom"\n[upstream.chat]\nbody = { a = "{text}" }', "needs `waiting`"),
        ('preset = "dialogflow"\n[upstream.chat]\nreply = "a"', "valid ones: "),
        ('preset = "dialogflow"\nservice_account = "t.toml"', "not the JSON key"),
    ],
)
def test_a_bad_mapping_is_named_at_start_up(tachy, upstream, write, table, message):
    done = tachy("serve", "--config", write("t.toml", f'[upstream]\nurl = "{upstream.url}"\n{table}'))
    assert message in done.err

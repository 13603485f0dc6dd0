"""The `turns` plugin behind `tachy serve`, before examples/rasa-shop."""

import asyncio
import json
import re
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import pytest
import redis as redis_client
from servers import Proxy, Redis, call, texts, wait_until
from shop_bot import SHOP, Conversation, parse

from tachy import Pipeline, PluginLoadError, Session

ORDER = "tôi muốn mua iPhone 15"
CANCEL = "tôi muốn hủy đơn"
HOURS = "mấy giờ đóng cửa"
UNSUBSCRIBE = "ngừng gửi tin quảng cáo"
WHERE = "Anh chị nhận hàng ở địa chỉ nào ạ?"
WHY = "Vì sao anh chị muốn hủy đơn ạ?"
OPEN = "Cửa hàng mở từ 8 giờ đến 21 giờ."
BURST_SECONDS = 3
# These tests are of what is done with the pieces, so the cuts are fixed.
SPLITTER = """
from tachy import hookimpl

replaces = "split"

@hookimpl
def split(message):
    return message.find(r"(?:^|(?<= và )|(?<= rồi )).+?(?= và | rồi |$)")
"""


def write_config(path, tables):
    (path.parent / "cuts.py").write_text(SPLITTER, "utf-8")
    is_fitted = tables.startswith("plugin_paths")
    paths = 'plugin_paths = ["cuts.py", "plugins"]' if is_fitted else 'plugin_paths = ["cuts.py"]'
    path.write_text(f"{paths}\n{tables.partition(chr(10))[2] if is_fitted else tables}", "utf-8")
    return path


def configured(fitted, name, turns):
    """The fitted configuration with these lines under `[turns]`."""
    tables = (fitted / "tachy.toml").read_text("utf-8").replace("[turns]\n", f"[turns]\n{turns}\n")
    return write_config(fitted / f"{name}.toml", tables)


@pytest.fixture(scope="module")
def proxy(shop, fitted_shop):
    with Proxy(
        "--upstream", shop, "--config", configured(fitted_shop, "careful", 'confirm = ["unsubscribe"]')
    ) as running:
        yield running


class Customer:
    def __init__(self, proxy, shop):
        self.name = secrets.token_hex(4)
        self.proxy = proxy
        self._shop = shop
        self.buttons = {}

    def say(self, message):
        response = self.proxy.say(self.name, message)
        assert response.status == 200, response.text
        self.buttons = {one["title"]: one["payload"] for said in response.json for one in said.get("buttons", ())}
        return texts(response)

    @property
    def turns(self):
        """What the bot has been sent."""
        events = call(f"{self._shop}/conversations/{self.name}/tracker").json["events"]
        return [event["text"] for event in events if event["event"] == "user"]


@pytest.fixture
def customer(proxy, shop):
    return Customer(proxy, shop)


def test_a_question_goes_before_the_form(customer):
    assert customer.say(f"{ORDER} và {HOURS}") == [OPEN, WHERE]
    assert customer.turns == [HOURS, ORDER]


def test_two_changes_keep_their_order_and_the_second_follows_the_form(customer):
    *_, notice, question = customer.say(f"{CANCEL} rồi {ORDER}")
    assert (question, customer.buttons, customer.turns) == (WHY, {}, [CANCEL])
    assert f"“{ORDER}”" in notice
    assert customer.say("dat nham mau") == ["Đã hủy đơn. Lý do: dat nham mau.", WHERE]
    assert customer.say("5 Lê Lợi") == ["Đã đặt iPhone 15, giao đến 5 Lê Lợi."]


def test_a_look_at_what_was_changed_stays_after_it(customer):
    customer.say(f"{CANCEL} rồi kiểm tra đơn hàng")
    assert customer.turns == [CANCEL]


def test_a_form_gets_its_answer_as_typed_and_the_question_follows(customer):
    customer.say(ORDER)
    ordered, answer = customer.say("5 le Lợi. À mà trả góp cần giấy tờ gì")
    assert ordered == "Đã đặt iPhone 15, giao đến 5 le Lợi."
    assert answer.startswith("Trả góp chỉ cần")


def test_the_stack_gives_the_latest_request_first(customer):
    customer.say(f"{CANCEL} rồi {ORDER}")
    assert customer.say(f"chờ lâu quá, tiện thể cho hỏi {HOURS}")[1:] == [OPEN, WHERE]
    assert customer.turns == [CANCEL, "chờ lâu quá", HOURS, ORDER]


def test_after_an_abandoned_form_the_held_request_is_offered(customer):
    customer.say(f"{CANCEL} rồi {ORDER}")
    stopped, offer = customer.say("thôi để sau")
    assert (stopped, customer.turns) == ("Dạ, em dừng ở đây.", [CANCEL, "thôi để sau"])
    assert f"“{ORDER}”" in offer
    assert customer.say(customer.buttons[ORDER]) == [WHERE]


def test_a_form_that_ended_without_us_leaves_an_offer(customer, shop):
    customer.say(f"{CANCEL} rồi {ORDER}")
    call(f"{shop}/webhooks/rest/webhook", {"sender": customer.name, "message": "chờ lâu quá"})
    customer.say(HOURS)
    assert ORDER in customer.buttons
    assert ORDER not in customer.turns


def test_suggestion_buttons_hold_nothing_back(customer):
    customer.say(f"đang có khuyến mãi gì và {HOURS}")
    assert (len(customer.turns), list(customer.buttons)) == (2, ["Trả góp", "Giờ mở cửa"])


@pytest.mark.parametrize(
    ("answer", "runs"), [("Đúng", True), ("dạ vâng ạ", True), ("Không", False), ("dạ không", False), ("cảm ơn", False)]
)
def test_a_listed_intent_from_a_piece_needs_a_yes(customer, answer, runs):
    *_, question = customer.say(f"{UNSUBSCRIBE} và {HOURS}")
    assert (customer.turns, list(customer.buttons)) == ([HOURS], ["Đúng", "Không"])
    assert f"“{UNSUBSCRIBE}”" in question
    yes = customer.buttons["Đúng"]
    customer.say(customer.buttons.get(answer, answer))
    assert "hết hạn" in customer.say(yes)[0]
    assert customer.turns.count(UNSUBSCRIBE) == (1 if runs else 0)


def test_a_listed_intent_in_the_customers_own_words_runs_at_once(customer):
    assert customer.say(UNSUBSCRIBE) == ["Đã ngừng gửi tin quảng cáo."]


def test_a_held_request_is_confirmed_when_its_turn_comes(customer):
    customer.say(f"{CANCEL} rồi {UNSUBSCRIBE}")
    customer.say("chờ lâu quá")
    assert UNSUBSCRIBE not in customer.turns
    assert customer.say("có") == ["Đã ngừng gửi tin quảng cáo."]


def test_with_no_session_the_yes_is_a_button(proxy):
    *_, offer = proxy.say("default", f"{HOURS} và {UNSUBSCRIBE}").json
    assert offer["buttons"] == [{"title": UNSUBSCRIBE, "payload": f"/tachy_held {UNSUBSCRIBE}"}]


def test_the_parse_route_cannot_ask_and_so_does_not_split(proxy):
    message = f"{UNSUBSCRIBE} và {HOURS}"
    assert [query["text"] for query in proxy("/model/parse", {"text": message}).json["tachy"]["queries"]] == [message]


def test_nor_does_it_split_for_tachys_own_nlu(fitted_shop):
    message = f"{HOURS} và {UNSUBSCRIBE}"
    with Proxy("--config", configured(fitted_shop, "alone", 'confirm = ["unsubscribe"]')) as alone:
        queries = alone("/model/parse", {"text": message}).json["tachy"]["queries"]
    assert [query["text"] for query in queries] == [message]


def test_a_follow_up_reaches_the_bot_complete_and_only_for_its_own_sender(customer, proxy, shop):
    customer.say("iPhone 15 giá bao nhiêu")
    other = Customer(proxy, shop)
    for one in (other, customer):
        one.say("còn Redmi 13 thì sao")
    assert (customer.turns[-1], other.turns) == ("Redmi 13 giá bao nhiêu", ["còn Redmi 13 thì sao"])


def test_it_works_through_the_channel_route(proxy):
    conversation = Conversation()

    async def send(text):
        """Stands for `tachy_channel`."""
        said = []
        async with aiohttp.ClientSession() as client, client.ws_connect(f"{proxy.url}/v1/channel") as socket:
            await socket.send_json({"sender": "lan", "text": text, "channel": "facebook"})
            while (order := await socket.receive_json())["do"] != "end":
                if order["do"] == "status":
                    await socket.send_json({"tracker": conversation.tracker()})
                elif order["do"] == "parse":
                    await socket.send_json({"parsed": list(map(parse, order["texts"]))})
                elif order["do"] == "turn":
                    await socket.send_json({"said": conversation.take(order["text"])})
                elif order["do"] == "say":
                    said.append(order["said"]["text"])
        return said

    assert asyncio.run(send(f"{CANCEL} rồi {ORDER}"))[-1] == WHY
    assert asyncio.run(send(f"chờ lâu quá. À mà {HOURS}")) == ["Đã hủy đơn. Lý do: chờ lâu quá.", OPEN, WHERE]


def test_the_transcript_in_the_docs_is_what_chat_prints(tachy, shop, fitted_shop):
    page = (SHOP.parents[1] / "docs/conversations.md").read_text("utf-8")
    (transcript,) = re.findall(r"```text\n(you: .*?)```", page, re.DOTALL)
    lines = "".join(re.findall(r"^you: (.*\n)", transcript, re.MULTILINE))
    assert tachy("chat", "--config", fitted_shop / "tachy.toml", "--upstream", shop, stdin=lines).out == transcript


def test_a_misspelt_intent_under_confirm_stops_start_up(fitted_shop):
    with pytest.raises(PluginLoadError, match="unknown intent 'cancel'"):
        Pipeline.load(configured(fitted_shop, "misspelt", 'confirm = ["cancel"]'))


def test_a_completed_query_needs_a_yes_too(fitted_shop):
    pipeline = Pipeline.load(configured(fitted_shop, "orders", 'confirm = ["order"]'))
    session = Session()
    assert pipeline.parse(ORDER, session=session).queries[0].data == {}
    (query,) = pipeline.parse("còn Redmi 13 nữa", session=session).queries
    assert (query.text, query.data["turn"]["needs_yes"]) == ("tôi muốn mua Redmi 13", True)


@pytest.fixture(scope="module")
def replicas(shop, tmp_path_factory):
    """Two that share a Redis, with nothing fitted, and with no patience."""
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    folder = tmp_path_factory.mktemp("replicas")
    tables = f"[dialogue]\n[turns]\nburst_seconds = {BURST_SECONDS}\nhold_seconds = 0\n"
    config = write_config(folder / "tachy.toml", tables)
    redis = Redis(folder)
    options = ["--upstream", shop, "--config", config, "--redis", redis.url]
    with Proxy(*options) as one, Proxy(*options) as two:
        yield one, two, redis
    redis.stop()


def burst(replicas, sender, *pieces):
    """Each piece goes to the other replica, as soon as the one before it is in the store."""

    def stored():
        return [json.loads(store.get(key) or "{}").get("last") for key in store.scan_iter("*burst*")]

    with redis_client.Redis.from_url(replicas[2].url) as store, ThreadPoolExecutor(len(pieces)) as pool:
        answers = []
        for number, piece in enumerate(pieces):
            before = stored()
            answers.append(pool.submit(replicas[number % 2].say, sender, piece, message_id=number))
            wait_until(lambda before=before: stored() != before or answers[-1].done())
        return [texts(answer.result()) for answer in answers]


def test_quick_pieces_are_read_as_one_and_only_once(replicas, shop):
    customer = Customer(replicas[0], shop)
    assert burst(replicas, customer.name, "tôi muốn", "mua", "iPhone 15") == [[], [], [WHERE]]
    assert texts(replicas[0].say(customer.name, "mua", message_id=1)) == []
    assert customer.turns == [ORDER]


def test_a_button_joins_no_burst(replicas, shop):
    customer = Customer(replicas[0], shop)
    burst(replicas, customer.name, HOURS, "/track_order")
    assert customer.turns == [HOURS, "/track_order"]


def test_after_a_long_silence_the_held_request_is_offered_by_any_replica(replicas, shop):
    customer = Customer(replicas[0], shop)
    customer.say(f"{CANCEL} rồi kiểm tra đơn hàng")
    customer.proxy = replicas[1]
    assert customer.say("chờ lâu quá")[0] == "Đã hủy đơn. Lý do: chờ lâu quá."
    assert (len(customer.turns), list(customer.buttons)) == (2, ["kiểm tra đơn hàng"])

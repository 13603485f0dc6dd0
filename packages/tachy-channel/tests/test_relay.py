"""The package before a real tachy, with a stand-in for Rasa. tachy's tests/proxy has it inside a real one."""

import ast
import asyncio
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from servers import Proxy, free_port, frozen

from tachy_channel.relay import Relay
from tachy_channel.settings import Settings

TWO = "bat den roi tat quat"
SAME_INTENT = """
from tachy import hookimpl

@hookimpl
def review(message):
    if len({query.understanding.intent.name for query in message.queries}) == 1:
        return [message.whole()]

@hookimpl
def reply(replies):
    for _, messages in replies:
        for said in messages:
            said["text"] += "!"
    return replies
"""


class Rasa:
    """It echoes. `hủy` opens a form, and `lỗi` crashes. It is also the agent, the tracker and the output channel."""

    def __init__(self):
        self.turns = []
        self.shown = []
        self.events = []
        self.form = None
        self.during_turn = None
        self.tracker_store = self
        self.domain = SimpleNamespace(session_config=SimpleNamespace(as_dict=dict))

    async def on_new_message(self, message):
        self.turns.append(message)
        if self.during_turn:
            await self.during_turn()
        if "lỗi" in message.text:
            raise ZeroDivisionError
        if "hủy" in message.text:
            self.form = "cancel"
        await message.output_channel.send_response(message.sender_id, {"text": message.text, "buttons": None})

    async def send_response(self, recipient_id, message):
        self.shown.append(message)

    async def retrieve(self, sender):
        return self

    def current_state(self):
        return {"active_loop": {"name": self.form} if self.form else {}}

    async def parse_message(self, text):
        return {"intent": {"name": text.split()[0], "confidence": 1}, "entities": []}

    @property
    def texts(self):
        return [message.text for message in self.turns]

    def hear(self, url, *texts, channel="socketio", message_id="0" * 32, **settings):
        """The texts arrive together."""

        async def hear():
            relay = Relay(Settings(url=url, **settings), channel, self.on_new_message)
            await relay.start(SimpleNamespace(ctx=SimpleNamespace(agent=self)))
            fields = {"sender_id": "an", "output_channel": self, "metadata": {"page": 1}, "parse_data": None}
            messages = [SimpleNamespace(text=text, message_id=message_id, **fields) for text in texts]
            try:
                await asyncio.gather(*map(relay.on_new_message, messages))
            finally:
                await relay.stop(None)

        asyncio.run(hear())


@pytest.fixture(scope="module")
def tachy():
    with Proxy() as running:
        yield running


@pytest.fixture
def nowhere():
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def rasa():
    return Rasa()


def test_each_request_is_a_turn_and_messages_keep_their_order(tachy, rasa):
    rasa.hear(tachy.url, TWO, "mo nhac", timeout=30)
    assert [said["text"] for said in rasa.shown] == ["bật đèn", "tắt quạt", "mở nhạc"]
    assert rasa.turns[1].metadata == {"page": 1, "tachy": {"original": TWO, "turn": 2}}


def test_a_message_with_an_id_runs_once(tachy, rasa):
    rasa.hear(tachy.url, TWO, TWO, message_id="m1", timeout=30)
    assert len(rasa.shown) == len(rasa.turns) == 2


def test_telegram_gets_a_short_payload_that_works_later(tachy, rasa):
    request = "xem thời tiết ở thành phố Đà Nẵng vào chiều tối ngày mai"
    rasa.hear(tachy.url, f"hủy đơn hàng giúp mình rồi {request}", channel="telegram", timeout=30)
    (button,) = rasa.shown[1]["buttons"]
    assert len(button["payload"].encode()) <= 64
    rasa.form = None
    rasa.hear(tachy.url, button["payload"], channel="telegram", timeout=30)
    assert rasa.texts[1:] == [request]


def test_a_crash_in_a_turn_reaches_the_channel_and_the_rest_is_offered(tachy, rasa):
    with pytest.raises(ZeroDivisionError):
        rasa.hear(tachy.url, "báo lỗi máy in rồi tắt quạt", timeout=30)
    assert (rasa.texts, rasa.shown[0]["buttons"][0]["title"]) == (["báo lỗi máy in"], "tắt quạt")


def test_a_frozen_tachy_is_given_up(tachy, rasa):
    with frozen(tachy.process):
        rasa.hear(tachy.url, TWO, "mo nhac", timeout=1)
    assert rasa.texts == [TWO, "mo nhac"]


def test_without_tachy_the_bot_gets_the_message_untouched(nowhere, rasa):
    rasa.hear(nowhere, TWO)
    assert (rasa.texts, rasa.turns[0].metadata) == ([TWO], {"page": 1})


def test_without_tachy_a_pressed_button_never_answers_a_form(nowhere, rasa):
    rasa.hear(nowhere, "/tachy_held hủy đơn")
    rasa.hear(nowhere, "/tachy_held tắt quạt")
    assert (rasa.texts, rasa.shown[1]["text"]) == (["hủy đơn"], Settings().down_text)


def test_a_required_tachy_lets_nothing_past(nowhere, rasa):
    rasa.hear(nowhere, TWO, required=True)
    assert (rasa.turns, len(rasa.shown)) == ([], 1)


def test_hooks_the_token_and_a_death_between_turns(rasa, tmp_path):
    (tmp_path / "mine.py").write_text(SAME_INTENT)
    with Proxy("--plugins-dir", tmp_path, TACHY_TOKEN="key") as tachy:
        rasa.hear(tachy.url, TWO, token="wrong")
        rasa.hear(tachy.url, "bật đèn rồi bật quạt", token="key", timeout=30)
        assert [said["text"] for said in rasa.shown] == [TWO, "bật đèn rồi bật quạt!"]

        async def kill():
            tachy.process.kill()
            tachy.process.wait()

        rasa = Rasa()
        rasa.during_turn = kill
        rasa.hear(tachy.url, TWO, token="key", timeout=30)
    reply, offer = rasa.shown
    assert (rasa.texts, reply["text"], offer["buttons"][0]["title"]) == (["bật đèn"], "bật đèn", "tắt quạt")


def test_a_tachy_that_is_told_to_stop_finishes_the_message(rasa):
    with Proxy() as tachy:

        async def stop():
            rasa.during_turn = None
            tachy.process.terminate()
            while tachy("/health/live").status == 200:
                time.sleep(0.01)
            await asyncio.sleep(0.3)

        rasa.during_turn = stop
        rasa.hear(tachy.url, TWO, timeout=30)
    assert rasa.texts == ["bật đèn", "tắt quạt"]


@pytest.mark.parametrize("table", [{"ulr": "x"}, {"url": "localhost"}, {"timeout": 0}, {"required": "no"}, "x"])
def test_bad_settings_are_named(table):
    with pytest.raises(ValueError, match="tachy"):
        Settings.read(table)


def test_its_syntax_is_that_of_python_3_8():
    paths = list((Path(__file__).parents[1] / "tachy_channel").glob("*.py"))
    assert paths
    for path in paths:
        ast.parse(path.read_text("utf-8"), feature_version=(3, 8))

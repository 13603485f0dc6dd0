"""The playground in a real browser, as narrow as a phone."""

import pytest
from aiohttp import web
from browsers import PHONE_WIDTH, Phone, needs_browser
from real_rasa import SUNNY, TOKEN, TRACKED, TWO, WHY
from selenium.webdriver.common.by import By
from servers import Proxy, wait_until

pytestmark = needs_browser

CONVERSATION = "0" * 32
# It takes the splitter's place: it cuts at `rồi`, and `nó` stands for the last `áo` that is a word of its own.
POINTER = r"""
import re
from tachy import Copy, Edit, Part, Span, hookimpl

replaces = "split"

@hookimpl
def split(message):
    first, joined, second = message.text.partition(" rồi ")
    return [Part(0, len(first)), Part(len(first + joined), len(message.text))] if joined else None

@hookimpl
def rewrite(query):
    pointer = re.search(r" nó\b", query.text)
    texts = [(None, query.message.text), *reversed(list(enumerate(query.message.context)))]
    for turn, text in texts:
        source = re.search(r"\báo\b", text)
        if pointer and source:
            return [Edit(*pointer.span(), ""), Copy(pointer.end(), Span(*source.span()), turn, 0.75)]
"""


class Page(Phone):
    def open(self, proxy):
        self.get(f"{proxy.url}/playground")
        self.settle()

    def settle(self):
        is_busy = (
            "return document.getElementById('send').disabled || /…/.test(document.getElementById('status').textContent)"
        )
        wait_until(lambda: not self.execute_script(is_busy))

    def paste(self, field, text):
        """Gives what the result showed right afterwards. chromedriver cannot type an emoji."""
        script = """
            arguments[0].value = arguments[1];
            arguments[0].dispatchEvent(new Event('input', {bubbles: true}));
            return document.getElementById('result').textContent;
        """
        return self.execute_script(script, self.find_element(By.ID, field), text)

    def enter(self, field, text):
        self.paste(field, text)
        self.settle()

    def say(self, text):
        self.paste("text", text)
        self.find_element(By.ID, "text").send_keys("\n")
        self.settle()

    def press(self, selector):
        self.find_elements(By.CSS_SELECTOR, selector)[-1].click()
        self.settle()

    def before(self, selector):
        """The text that stands before each mark."""
        script = "return [...document.querySelectorAll(arguments[0])].map(mark => mark.previousSibling.textContent)"
        return self.execute_script(script, selector)

    @property
    def error(self):
        return self.texts("#error")[0]


@pytest.fixture(scope="module")
def page():
    with Page() as browser:
        yield browser


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "pointer.py").write_text(POINTER, "utf-8")
    return folder


@pytest.fixture(scope="module")
def alone(plugins):
    with Proxy("--plugins-dir", plugins) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def proxy(upstream, plugins):
    with Proxy("--upstream", upstream.url, "--plugins-dir", plugins) as running:
        yield running


def test_it_opens_on_a_worked_example_once_it_has_the_token(page):
    with Proxy(TACHY_TOKEN="key") as proxy:
        page.get(proxy.url)
        page.settle()
        assert page.error == "tachy needs a token. Enter the value of TACHY_TOKEN under Token."
        assert page.find_element(By.ID, "token").is_displayed()
        for wrong in ("kex", "kẹ"):
            page.enter("token", wrong)
            assert page.error.startswith("That token is wrong")
        page.enter("token", "key")
        assert page.texts(".corrected") == ["tìm vé tàu đi Huế rồi xem thời tiết ở đó"]
        assert page.texts(".cut") == ["tim ve tau ddi Hue", "xem thoi tiet o do"]
        assert (page.texts(".copy"), page.texts(".source")) == (["Huế"], ["Hue"])
        assert page.texts(".intent") == ["transport_ticket", "weather_query"]
        assert all(note.startswith(" confidence") for note in page.texts(".intent + small"))
        assert page.loaded() == {f"{proxy.url}/playground/preview"}
    page.enter("text", "xin chào")
    assert (page.error.startswith("tachy is not answering."), page.texts("#result")) == (True, [""])


def test_a_copy_and_its_source_are_marked_by_their_offsets(page, alone):
    page.open(alone)
    page.enter("text", "🙂 báo tìm áo rồi báo giá nó")
    assert (page.texts(".copy"), page.before(".copy"), page.before(".source")) == (
        ["áo"],
        ["báo giá "],
        ["🙂 báo tìm "],
    )
    assert "“áo” from this message confidence\u00a075%" in page.texts("#result")[0]


def test_with_no_bot_a_sent_message_is_the_next_ones_context(page, alone):
    page.open(alone)
    page.say("báo ko có áo")
    page.enter("text", "báo giá nó")
    assert (page.texts("#result .source"), page.before("#result .source")) == (["áo"], ["báo không có "])
    assert "from an earlier message" in page.texts("#result")[0]
    page.press("#restart")
    assert page.texts(".copy, .turn") == []


def test_text_stays_text_and_fits_a_phone(page, proxy, bot):
    bot.extra = {"image": "http://127.0.0.1/a.png", "buttons": [{"title": "<img src=y>", "payload": "/a"}, None]}
    text = f"<img src=x> {'w' * 200}"
    page.open(proxy)
    page.say(text)
    page.enter("text", text)
    assert page.texts(".customer") == page.texts(".bot p") == page.texts("#result .corrected") == [text]
    assert (page.texts(".bot button"), page.texts("img")) == (["<img src=y>"], [])
    assert page.unfolded_width() == PHONE_WIDTH


def test_a_slow_answer_never_stands_under_newer_text(page, proxy, bot):
    page.open(proxy)
    bot.hold_on = "chậm"
    assert page.paste("text", "chậm quá") == ""
    wait_until(lambda: page.texts("#status") == ["Still waiting for the server…"])
    assert page.texts("#result") == [""]
    page.enter("text", "nhanh lên")
    bot.hold_on = None
    proxy("/v1/parse", {"text": "chậm quá"})  # by now the first question has its answer too
    assert page.texts(".corrected") == ["nhanh lên"]


@pytest.mark.parametrize("is_kept_in_memory", [True, False])
def test_after_back_the_result_fits_the_text(page, alone, is_kept_in_memory):
    page.open(alone)
    field = page.find_element(By.ID, "text")
    field.clear()
    field.send_keys("cam on")
    page.settle()
    if not is_kept_in_memory:
        page.execute_script("navigator.locks.request('keeps the page out of the cache', () => new Promise(() => {}))")
    page.get(f"{alone.url}/health")
    page.back()
    wait_until(lambda: page.texts(".cuts"))
    assert page.texts(".cuts") == [page.find_element(By.ID, "text").get_property("value")]


def test_a_conversation_shows_what_was_sent_and_what_is_held(page, proxy, bot):
    page.open(proxy)
    page.enter("text", "hủy đơn rồi xem thời tiết ở Huế")
    assert bot.sent("message") == []
    page.say("hủy đơn rồi xem thời tiết ở Huế")
    page.say("ko thich nua")
    assert page.texts(".turn > details > summary") == ["Sent to the bot: “hủy đơn”", "Sent to the bot as typed"]
    assert page.texts(".held") == ["xem thời tiết ở Huế"]
    bot.in_form.clear()
    page.press(".bot button")
    assert (page.texts(".bot p")[-1], page.texts(".held")) == ("xem thời tiết ở Huế", [])
    assert page.texts(".outcome") == ["Sent to the bot: “xem thời tiết ở Huế”"]
    assert all(sender.startswith("playground-") for sender in bot.sent("sender"))


def test_the_bots_token_is_asked_for_and_never_lent(page, upstream, bot):
    async def guarded(request):
        is_open = request.path.startswith("/webhooks") or request.query.get("token") == TOKEN
        return await bot(request) if is_open else web.json_response({}, status=401)

    upstream.handler = guarded
    with Proxy("--upstream", upstream.url, TACHY_UPSTREAM_TOKEN=TOKEN) as proxy:
        page.open(proxy)
        assert page.error == "The bot needs a token. Enter Rasa's --auth-token under Token."
        page.enter("token", "guess")
        page.say("xin chào")
        assert page.texts(".problem") == [page.error] == ["That token is wrong. The bot wants Rasa's --auth-token."]
        assert bot.sent("message") == []
        page.enter("token", TOKEN)
        page.press("#send")
        assert page.texts(".bot p") == ["xin chào"]


def test_a_failing_bot_and_a_long_message_get_a_sentence(page, proxy, bot):
    page.open(proxy)
    bot.fail_on = "hỏng"
    page.enter("text", "hỏng rồi")
    assert page.error.startswith("tachy is running, but it got no answer from the bot")
    bot.fail_on = None
    page.press("#retry")
    assert (page.error, page.texts(".corrected")) == ("", ["hỏng rồi"])
    page.enter("text", "a " * 1001)
    assert "the limit is 2,000" in page.error


def test_a_customers_conversation_is_out_of_reach(proxy, bot):
    for route in ("preview", "send"):
        assert proxy(f"/playground/{route}", {"text": "xin chào", "conversation": "customer-1"}).status == 400
        assert proxy(f"/playground/{route}", {"text": "xin chào", "conversation": CONVERSATION}).status == 200
    assert bot.sent("sender") == [f"playground-{CONVERSATION}"]


def test_the_tutorial_on_a_real_rasa(page, real_rasa):
    with Proxy("--upstream", real_rasa.url, TACHY_UPSTREAM_TOKEN=TOKEN) as proxy:
        page.open(proxy)
        assert "needs a token" in page.error
        page.enter("token", TOKEN)
        page.enter("text", TWO)
        assert page.texts(".intent") == ["track_order", "ask_weather"]
        page.say(TWO)
        page.say("toi muon huy don va xem thoi tiet o Hue")
        assert page.texts(".bot p")[:3] == [TRACKED, SUNNY, WHY]
        assert page.texts(".held") == ["xem thời tiết ở Huế"]

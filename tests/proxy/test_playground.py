import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from servers import Proxy, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and chromedriver")


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_it_shows_corrections_cuts_copies_and_intents_as_text(browser):
    def shown(selector):
        return browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector
        )

    def enter(field, text):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))"
        browser.execute_script(script, browser.find_element(By.ID, field), text)

    with Proxy(TACHY_TOKEN="key") as proxy:
        browser.get(f"{proxy.url}/playground")
        wait_until(lambda: "token" in shown("#error")[0])
        browser.find_element(By.ID, "token").send_keys("key")
        wait_until(lambda: shown(".intent") == ["transport_ticket", "weather_query"])
        assert shown("#corrected") == ["tìm vé tàu đi Huế rồi xem thời tiết ở đó"]
        assert (shown(".cut"), shown(".copy")) == (["tim ve tau ddi Hue", "xem thoi tiet o do"], ["Huế"])
        enter("text", "🙂 <img src=x> ko co")
        wait_until(lambda: shown("#corrected") == ["🙂 <img src=x> không có"])
        assert (shown("img"), shown(".fix")) == ([], ["không", "có"])
        loaded = browser.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
        assert set(loaded) == {f"{proxy.url}/v1/parse"}

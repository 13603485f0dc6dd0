"""A real browser, for the tests of the playground and of `tachy eval`'s page."""

import shutil

import pytest
from selenium import webdriver

PHONE_WIDTH = 390
needs_browser = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and chromedriver")


class Phone(webdriver.Chrome):
    """Chromium, as narrow as a phone."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
            options.add_argument(flag)
        super().__init__(options, webdriver.ChromeService(shutil.which("chromedriver")))
        screen = {"width": PHONE_WIDTH, "height": 844, "deviceScaleFactor": 1, "mobile": True}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector
        )

    def unfolded_width(self):
        self.execute_script("document.querySelectorAll('details').forEach(node => node.open = true)")
        return self.execute_script("return document.documentElement.scrollWidth")

    def loaded(self):
        """The addresses that the page has asked for."""
        return set(self.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)"))

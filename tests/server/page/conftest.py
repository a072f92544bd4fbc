"""Real browsers, through WebDriver. Playwright can drive only its own build of Firefox."""

import os
import shutil
import time

import pytest
from selenium import webdriver

# Set this to a folder to keep pictures of the page.
SCREENSHOTS = os.environ.get("KOUJI_SCREENSHOTS")
PATIENCE_SECONDS = 20


def program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{names[0]} is not on the PATH")
    return path


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-sync"):
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-component-update")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    options.add_argument("--accept-lang=zh-CN")
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in {
        "intl.accept_languages": "zh-CN",
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "media.cubeb.force_mock_context": True,  # for machines without a sound card
    }.items():
        options.set_preference(name, value)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Page:
    """Its methods take CSS selectors, and wait for what they need."""

    def __init__(self, driver, downloads):
        self.driver, self._downloads = driver, downloads

    def open(self, server, width=1000, height=800):
        """As a first visit."""
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, size)
        self.driver.get(f"{server.url}/page/icon.svg")
        self.run("localStorage.clear(); sessionStorage.clear()")
        self.driver.get(server.url)
        return self

    def run(self, script, *arguments):
        """In the script, `$` finds an element."""
        prelude = "const $ = (selector) => document.querySelector(selector);"
        return self.driver.execute_script(prelude + script, *arguments)

    def until(self, condition):
        """Wait for a function, or an expression in JavaScript, to be true."""
        look = condition if callable(condition) else lambda: self.run(f"return {condition}")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := look()):
            assert time.monotonic() < deadline, f"{condition}; the page says: {self.text('body')}"
            time.sleep(0.01)
        return found

    def text(self, selector):
        """Empty if it is not on show."""
        script = "const found = $(arguments[0]); return found?.checkVisibility() && found.innerText"
        return (self.run(script, selector) or "").replace("\n", "")

    def sees(self, selector, words):
        self.until(lambda: words in self.text(selector))

    def find(self, selector, words=""):
        script = """
            const [selector, words] = arguments;
            const fits = (each) => each.checkVisibility() && each.textContent.includes(words);
            return [...document.querySelectorAll(selector)].find(fits);
        """
        return self.until(lambda: self.run(script, selector, words))

    def click(self, selector, words=""):
        self.find(selector, words).click()

    def fill(self, selector, value):
        """As if pasted: drivers cannot type emoji, and would take long over an article."""
        script = """
            const field = $(arguments[0]);
            field.value = arguments[1];
            for (const type of ["input", "change"]) {
                field.dispatchEvent(new Event(type, {bubbles: true}));
            }
        """
        self.run(script, selector, value)

    def value(self, selector):
        return self.run("return $(arguments[0]).value", selector)

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def speak(self, text):
        self.fill("#text", text)
        self.click("#speak")
        self.until("$('#progressField').hidden")

    def download(self, selector, name):
        self.click(selector)
        path = self._downloads / name
        self.until(lambda: [*self._downloads.iterdir()] == [path] and path.stat().st_size)
        content = path.read_bytes()
        path.unlink()
        return content

    def photograph(self, name):
        if SCREENSHOTS:
            self.driver.save_screenshot(f"{SCREENSHOTS}/{name}-{self.driver.name}.png")


@pytest.fixture(scope="package", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    downloads, faults = tmp_path_factory.mktemp("downloads"), []
    with request.param(downloads) as driver:
        driver.script.add_javascript_error_handler(faults.append)
        yield Page(driver, downloads), faults


@pytest.fixture
def page(browser):
    """It fails the test if a script breaks, or if anything is fetched from another site."""
    page, faults = browser
    faults.clear()
    yield page
    fetched = page.run("return performance.getEntriesByType('resource').map((each) => each.name)")
    origin = page.run("return location.origin")
    page.driver.get("about:blank")
    assert not faults and all(origin in address for address in fetched)

import os
import shutil

import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

# Set this to a folder to keep pictures of the page.
SCREENSHOTS = os.environ.get("KOUJI_SCREENSHOTS")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens the page. It fails the test if a script breaks or anything is fetched elsewhere."""
    faults = []

    def open_page(server, **context):
        page = browser.new_context(**context).new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.goto(server.url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def speak(page, text):
    page.fill("#text", text)
    with page.expect_response("**/audio/speech"):
        page.click("#speak")
    expect(page.locator("#speak")).to_be_enabled()


def photograph(page, name):
    if SCREENSHOTS:
        page.screenshot(path=f"{SCREENSHOTS}/{name}.png")


def test_type_listen_correct_and_download(visit, server, synthesizer):
    page = visit(server, locale="zh-CN", viewport={"width": 1000, "height": 720})
    expect(page.locator("#speak")).to_have_text("朗读")
    expect(page.locator("#voice option")).to_have_count(len(synthesizer.voices))
    page.select_option("#voice", synthesizer.voices[-1])
    speak(page, "😀这家银行在重庆[chong2 qing4]，利率是2.5%，绿水长流。")
    expect(page.locator("#skipped")).to_contain_text("😀")
    expect(page.locator(".word", has_text="2.5%")).to_contain_text("bǎi fēn zhī èr dián wǔ")
    expect(page.locator("#reading")).to_contain_text("lǜ绿shuǐ水cháng长liú流。")
    expect(page.locator("#reading")).not_to_contain_text("[")

    page.wait_for_selector(".sounding")
    speech = synthesizer.speak(page.input_value("#text"), synthesizer.voices[-1], seed=0)
    middle = (speech.timings[3].start_seconds + speech.timings[3].end_seconds) / 2
    page.locator("#player").evaluate("(p, time) => { p.pause(); p.currentTime = time }", middle)
    expect(page.locator(".sounding")).to_have_text("háng行")
    photograph(page, "spoken")
    with page.expect_download() as download:
        page.click("#save-audio")
    assert soundfile.info(download.value.path()).frames == len(speech.samples)
    with page.expect_download() as download:
        page.click("#save-srt")
    assert download.value.path().read_text(encoding="utf-8") == speech.subtitles()

    page.click(".word:has-text('行')")
    expect(page.locator("#choices [aria-current=true]")).to_have_text("háng")
    photograph(page, "correcting")
    page.click("#choices >> text=xíng")
    expect(page.locator(".corrected").first).to_have_text("xíng行")
    page.click(".word:has-text('重')")
    page.fill("#typed", "nonsense")
    page.press("#typed", "Enter")
    expect(page.locator("#typed:invalid")).to_be_visible()
    page.fill("#typed", "zhòng")
    page.press("#typed", "Enter")
    expect(page.locator(".word:has-text('重')")).to_have_text("zhòng重")
    assert page.input_value("#text").startswith("😀这家银行[xing2]在重庆[zhong4 qing4]，")


def test_english_on_a_phone_with_a_key_and_text_that_looks_like_markup(visit, start_server):
    server = start_server(api_key="secret")
    page = visit(
        server, locale="en-GB", viewport={"width": 375, "height": 800}, color_scheme="dark"
    )
    expect(page.locator("#problem")).to_have_text("Enter this server's API key.")
    page.fill("#key", "secret")
    page.press("#key", "Tab")
    expect(page.locator("#problem")).to_be_hidden()
    page.select_option("#format", "mp3")
    speak(page, "你好<img src=x>世界")
    expect(page.locator("#reading")).to_contain_text("<")
    assert page.locator("#reading img").count() == 0
    speak(page, '<speak>你好，<break time="200ms"/>\n <sub alias="世卫">WHO</sub>&amp;你。</speak>')
    expect(page.locator("#reading")).to_contain_text("hǎo好，shì wèiWHO")
    page.wait_for_selector(".sounding")
    photograph(page, "phone")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 375
    speak(page, "😀")
    expect(page.locator("#skipped")).to_contain_text("😀")
    page.click("#language")
    expect(page.locator("#speak")).to_have_text("朗读")

import io
import json

import numpy as np
import soundfile
from selenium.webdriver import Keys

from kouji import read
from kouji.text import Lexicon

ARTICLE = "今天天气很好，我们去公园散步。" * 12


def test_listen_and_download_what_the_form_now_says(page, server, synthesizer):
    text = "😀这家银行在重庆[chong2 qing4]，利率是2.5%，绿水长流。用 good phone 吧。"
    page.open(server).sees("#count", " / 4096")
    page.speak(text)
    assert page.text("#count") == f"{len(text)} / 4096" and "😀" in page.text("#skipped")
    shown = page.text("#reading")
    assert "bǎi fēn zhī èr dián wǔ2.5%，lǜ绿shuǐ水cháng长liú流。" in shown
    assert "[" not in shown and "-" not in shown and "phone" in shown
    page.find(".sounding")
    timing = synthesizer.speak(text, seed=0).timings[3]
    middle = (timing.start_seconds + timing.end_seconds) / 2
    page.run("$('#player').pause(); $('#player').currentTime = arguments[0]", middle)
    page.sees(".sounding", "háng行")
    page.photograph("spoken")

    assert not page.text("#outdated")
    page.fill("#voice", synthesizer.voices[-1])
    page.fill("#speed", "1.5")
    assert page.text("#outdated")
    speech = synthesizer.speak(text, synthesizer.voices[-1], 1.5, seed=0)
    samples, _ = soundfile.read(io.BytesIO(page.download("#saveAudio", "kouji.wav")))
    np.testing.assert_allclose(samples, speech.samples, atol=2**-15)
    page.fill("#rate", "8000")
    assert soundfile.read(io.BytesIO(page.download("#saveAudio", "kouji.wav")))[1] == 8000
    assert page.download("#saveSrt", "kouji.srt").decode() == speech.subtitles()


def test_a_correction_mends_every_occurrence_is_kept_and_can_be_undone(page, server, tmp_path):
    text = "银行Kouji[kou3 ji4]很行。这家银行在重庆[chong2 qing4]。"
    page.open(server).speak(text)
    page.click(".token", "行")
    page.sees("#choices [aria-current=true]", "háng")
    assert page.value("#scope") == "所有的“银行”（本文 2 处）"
    page.photograph("correcting")
    page.click("#choices button", "xíng")
    page.sees("#reading", "yín银xíng行kǒu jìKouji")
    assert page.text("#reading").count("yín银xíng行") == 2 and page.value("#text") == text
    assert page.run("return document.querySelectorAll('.corrected').length") == 4

    page.click(".token", "重")
    page.find("#typed").send_keys("nonsense", Keys.ENTER)
    page.sees("#correctionProblem", "带声调的音节")
    page.fill("#typed", "zhòng")
    page.press(Keys.ENTER)
    page.sees("#correctionProblem", "文中的注音")
    page.click("#cancel")
    page.photograph("corrected")

    (tmp_path / "a.json").write_bytes(page.download("#saveLexicon", "lexicon.json"))
    assert read("去银行", Lexicon.load(tmp_path / "a.json")).syllables[-1].pinyin == "xing2"
    page.driver.refresh()
    page.sees("#entries", "银行yín xíng")
    page.click("#entries button")
    assert not page.text("#corrections")
    page.speak(text)
    assert page.text("#reading").count("yín银háng行") == 2


def test_a_click_never_speaks_and_the_last_of_quick_clicks_wins(page, server):
    page.open(server).speak("他姓单，长得很高。")
    page.fill("#text", "别的文字。")
    spoken = page.run("""
        const [fetchAsUsual, asked] = [fetch, []];
        window.fetch = async (address, options) => {
            asked.push(address);
            if (decodeURI(address).endsWith("单")) await new Promise((go) => (window.go = go));
            return fetchAsUsual(address, options);
        };
        const tokens = document.querySelectorAll(".token");
        for (const target of [tokens[2], $("#cancel"), tokens[3]]) target.click();
        return asked.filter((address) => !address.includes("pinyin"));
    """)
    page.sees("#choices", "cháng")
    page.run("go(); return fetch('health').then(() => fetch('health')).then(() => null)")
    assert (
        not spoken and "dān" not in page.text("#choices") and page.run("return $('#player').paused")
    )


def test_a_reload_keeps_the_form_and_the_language_and_the_key_for_this_tab(
    page, keyed_server, synthesizer
):
    page.open(keyed_server).sees("#problem", "请输入此服务的 API 密钥")
    for key, complaint in [("wrong", "密钥不正确"), ("密钥", "请检查输入法")]:
        page.fill("#key", key)
        page.sees("#problem", complaint)
    page.click("#language")
    assert "only ASCII" in page.text("#problem")
    page.fill("#key", "secret")
    page.sees("#count", " / ")
    form = {"#text": "存下来", "#voice": synthesizer.voices[2], "#speed": "1.25", "#format": "mp3"}
    for field, value in form.items():
        page.fill(field, value)
    page.driver.refresh()
    page.sees("#count", "3 / ")
    assert {field: page.value(field) for field in form} == form
    assert (page.text("#speak"), page.text("#problem")) == ("Speak", "")
    assert "secret" not in json.dumps(page.run("return {...localStorage}"))


def test_sound_starts_before_the_rest_is_made_and_goes_on_into_it(page, server, gated_renders):
    gate, _ = gated_renders
    page.open(server).fill("#text", "好。再说一句话。最后一句。")
    gate.release()
    page.click("#speak")
    page.until("$('#player').currentTime > 0 && !$('#progressField').hidden")
    assert 0 < page.value("#progress") < 0.5
    gate.release(2)
    page.sees(".sounding", "说")


def test_stop_ends_the_sound_and_the_work_and_silence_times_out(page, server, gated_renders):
    gate, started = gated_renders
    page.open(server).fill("#text", ARTICLE * 20)
    gate.release()
    page.click("#speak")
    page.find(".sounding")
    page.click("#stop")
    page.until("$('#player').paused && $('#stop').disabled && $('#progressField').hidden")
    assert not page.text("#problem")
    page.run("const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 100)")
    page.speak("你好")
    assert page.text("#problem") == "服务长时间没有响应。"
    gate.release(1000)
    assert server.speak().status == 200 and len(started) < 20


def test_the_servers_refusals_are_in_the_pages_language(page, strict_server):
    page.open(strict_server).sees("#count", " / 200")
    for text, complaint in {
        " ": "请输入要朗读的文字。",
        "😀": "这段文字里没有可以朗读的内容。",
        "好" * 201: "文字太长，请删减或分几次朗读。",
        ARTICLE: "语音时长超过了服务的上限，请删减文字或加快语速。",
        "<speak>\n好</p>": "SSML 第 2 行第 3 列有误，或是不支持的标记。",
    }.items():
        page.speak(text)
        assert page.text("#problem") == complaint
    page.click("#language")
    assert "line 2, column 3" in page.text("#problem")


def test_text_stays_text_and_ssml_shows_without_its_tags(page, server):
    page.open(server).speak("你好\\<img src=x onerror=go()\\>世界")
    assert "<" in page.text("#reading") and not page.run("return $('#reading img')")
    page.speak('<speak>你好，<break time="200ms"/>\n <sub alias="世卫">WHO</sub>&amp;你。</speak>')
    assert "hǎo好，shì wèiWHO" in page.text("#reading")


def test_on_a_phone_the_result_is_in_view_and_the_scroll_is_the_users(page, server):
    page.open(server, 375, 667).speak(ARTICLE)
    page.find(".sounding")
    page.photograph("phone")
    for selector in ("#stop", "#player", "#reading"):
        box = page.run("return $(arguments[0]).getBoundingClientRect().toJSON()", selector)
        assert box["top"] >= 0 and box["bottom"] <= 667
    assert page.run("return document.documentElement.scrollWidth") <= 375
    assert page.run("return $('#reading').scrollWidth") <= 375

    scrolled = page.run("$('#reading').scrollTop = 600; return $('#reading').scrollTop")
    page.run("window.before = $('.sounding')")
    page.until("$('.sounding') && $('.sounding') !== before")
    assert page.run("return $('#reading').scrollTop") == scrolled > 0
    page.run("$('#player').pause()")
    page.until("$('#player').duration > 20")
    page.run("$('#player').currentTime = $('#player').duration - 1")
    page.until(f"$('#reading').scrollTop > {scrolled}")


def test_the_reading_is_one_tab_stop_with_arrow_keys(page, server):
    page.open(server).speak("你好，这家银行。")
    page.run("$('.token').focus()")
    page.press(Keys.END, Keys.ARROW_LEFT)
    assert page.text(":focus") == "yín银"
    page.press(Keys.TAB)
    assert page.run("return document.activeElement.id") == "format"
    page.press(Keys.SHIFT, Keys.TAB)
    page.press(Keys.ENTER)
    page.sees("#token", "银")

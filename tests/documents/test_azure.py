"""SSML as Azure's tools and edge-tts write it."""

import math
from xml.sax.saxutils import escape

import numpy as np
import pytest
from edge_tts.config import TTSConfig
from edge_tts.protocol import mkssml

from kouji.synthesis import Passage
from kouji.synthesis.casting import Cast
from kouji.synthesis.model_folder import Voice

AZURE = (
    '<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="zh-CN" '
    'xmlns:mstts="https://www.w3.org/2001/mstts">{}</speak>'
)


def from_edge_tts(text, voice="zh-CN-XiaoxiaoNeural", rate="+0%", volume="+0%", pitch="+0Hz"):
    return mkssml(TTSConfig(voice, rate, volume, pitch, "SentenceBoundary"), escape(text))


def style(document):
    return next(Passage(document).utterances()).style


def said(document):
    return "".join(s.character for each in Passage(document).utterances() for s in each.syllables)


def test_edge_ttss_defaults_change_nothing(synthesizer):
    text = "甲&乙，3<5。"
    marked = synthesizer.speak(from_edge_tts(text, "en-US-EmmaMultilingualNeural"), seed=0)
    assert np.array_equal(marked.samples, synthesizer.speak(text, seed=0).samples)


def test_edge_ttss_options_mean_what_they_do_there(synthesizer):
    voice = synthesizer.description.voices[0]
    document = from_edge_tts("你好", "en-US-AriaNeural", "+50%", "-50%", "+20Hz")
    options = {"volume": 20 * math.log10(0.5), "pitch": 12 * math.log2(1 + 20 / voice.pitch_hz)}
    expected = synthesizer.speak("你好", speed=1.5, seed=0, **options).samples
    np.testing.assert_allclose(synthesizer.speak(document, seed=0).samples, expected, atol=1e-3)
    assert not synthesizer.speak(from_edge_tts("你好", volume="-100%")).samples.any()
    assert synthesizer.speak(from_edge_tts("你好", pitch="-500Hz")).samples.any()


def test_azures_voices_get_different_voices_of_like_pitch():
    pitches = {"tenor": 130, "alto": 200, "bass": 100, "soprano": 260}
    cast = Cast({name: Voice(name, {}, hertz, []) for name, hertz in pitches.items()}, "soprano")
    asked = [
        style(from_edge_tts("好", voice)).voice
        for voice in ["zh-CN-XiaoyiNeural", "zh-CN-YunxiNeural", "zh-CN-liaoning-XiaobeiNeural"]
    ]
    asked += ["zh-TW-YunJheNeural", "zh-CN-Xiaochen:DragonHDLatestNeural", asked[1], "bass"]
    expected = ["soprano", "tenor", "alto", "bass", "soprano", "tenor", "bass"]
    assert [cast.voice(name).name for name in asked] == expected


@pytest.mark.parametrize(
    "document",
    [
        "<!-- 不读 -->\n<speak>你好</speak>",
        '<?xml version="1.0"?><!-- 不读 --><speak>你好</speak>',
        '<s:speak xmlns:s="http://www.w3.org/2001/10/synthesis"><s:s>你好</s:s></s:speak>',
        AZURE.format('<mstts:express-as style="cheerful" styledegree="2">你好</mstts:express-as>'),
        AZURE.format(
            '<mstts:viseme type="redlips_front"/>你<bookmark mark="a"/>好<mark name="b"/>'
        ),
        AZURE.format('<lang xml:lang="zh-CN"><emphasis level="none">你好</emphasis></lang>'),
        AZURE.format('<prosody rate="0%" pitch="0%" volume="100">你<break time="0"/>好</prosody>'),
        AZURE.format('<prosody rate="+0.00%" pitch="+0st" volume="+0.00%">你好</prosody>'),
        '<speak><prosody rate="0%" pitch="0Hz" volume="+0" range="default">你好</prosody></speak>',
    ],
)
@pytest.mark.parametrize("arriving", [str, iter])
def test_markup_that_asks_for_nothing_changes_nothing(synthesizer, document, arriving):
    marked = synthesizer.speak(arriving(document), seed=0)
    assert np.array_equal(marked.samples, synthesizer.speak("你好", seed=0).samples)
    assert not marked.skipped and "\n你好\n" in marked.subtitles()


def test_a_percentage_without_a_sign():
    prosody = '<prosody pitch="50%" rate="50%">好</prosody>'
    standard, azure = style(f"<speak>{prosody}</speak>"), style(AZURE.format(prosody))
    assert standard.pitch == azure.pitch == pytest.approx(12 * math.log2(1.5))
    assert (standard.speed, azure.speed) == (0.5, 1.5)


def test_emphasis_is_slower_and_louder():
    strong = style('<speak><emphasis level="strong">好</emphasis></speak>')
    assert strong.speed < 1 and strong.volume > 0


def test_silence_leads_and_trails_its_voice(synthesizer):
    silences = '<mstts:silence type="Leading-exact" value="1s"/>'
    silences += '<mstts:silence type="Tailing" value="2000ms"/>'
    speech = synthesizer.speak(
        AZURE.format(f'<voice name="zh-CN-YunxiNeural">{silences}好</voice>')
    )
    assert speech.timings[0].start_seconds == pytest.approx(1, abs=0.08)
    assert speech.seconds - speech.timings[0].end_seconds == pytest.approx(2, abs=0.08)


def test_what_would_be_fetched_is_reported_and_its_fallback_read():
    document = AZURE.format('<audio src="a.wav">叮<desc>门铃</desc></audio>好')
    assert said(document) == "叮好"
    assert [each.text for each in Passage(document).read_ahead()] == ['<audio src="a.wav">']


def test_a_duration():
    assert said(AZURE.format('<say-as interpret-as="duration">02:18:30</say-as>')) == (
        "两小时十八分三十秒"
    )


def test_a_document_of_breaks_alone_is_that_much_silence(synthesizer):
    assert synthesizer.speak('<speak><break time="1.5s"/></speak>').seconds == 1.5

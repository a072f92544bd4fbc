import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kouji.audio import active_rms
from kouji.errors import OptionError, TextError
from kouji.synthesis import Passage
from kouji.synthesis.subtitles import Subtitler
from kouji.synthesis.timings import Timing


def document(body):
    return f"<speak>{body}</speak>"


def syllables(text):
    return [s for utterance in Passage(text).utterances() for s in utterance.syllables]


def pinyin(text):
    return " ".join(syllable.pinyin for syllable in syllables(text))


def test_markup_that_changes_nothing_gives_the_samples_of_plain_text(synthesizer):
    marked = """\ufeff<?xml version="1.0" encoding="GBK"?>
    <speak version="1.1" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="zh-CN">
        <!-- 不读 -->
        <s>你<prosody rate="medium">好</prosody>，我在银
           行</s>
        <s><![CDATA[再见]]></s>
    </speak>"""
    plain = synthesizer.speak("你好，我在银行。再见。", seed=0)
    assert np.array_equal(synthesizer.speak(marked, seed=0).samples, plain.samples)


@pytest.mark.parametrize("text", ["1<2", "甲&乙", "<b>你好</b>", "<speaker>你好", "他说<speak>"])
def test_plain_text_with_markups_characters_stays_text(text):
    assert syllables(text) == [
        s for u in Passage(text, ssml=False).utterances() for s in u.syllables
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<phoneme alphabet="py" ph="zhòng qìng">重庆</phoneme>', "zhong4 qing4"),
        ('<phoneme alphabet="sapi" ph="yin 2 - xing 2">银行</phoneme>', "yin2 xing2"),
        ('<phoneme ph="kou3 ji4">Kouji</phoneme>', "kou3 ji4"),
        ('你<phoneme ph="hao3">好</phoneme>', "ni2 hao3"),
        ('你<break time="1s"/>好', "ni3 hao3"),
        ('银<prosody pitch="high">行</prosody>', "yin2 hang2"),
        ('<say-as interpret-as="digits">114</say-as>', "yi1 yi1 si4"),
        ('<say-as interpret-as="characters">ai1</say-as>', "ei1 ai4 yi1"),
    ],
)
def test_readings(body, expected):
    assert pinyin(document(body)) == expected


@pytest.mark.parametrize(
    ("attributes", "content", "expected"),
    [
        ('"cardinal"', "110", "一百一十"),
        ('"cardinal"', "-1,234.5", "负一千二百三十四点五"),
        ('"ordinal"', "２", "第二"),
        ('"digits"', "2000", "二零零零"),
        ('"telephone"', "100-21", "幺零零二幺"),
        ('"date" format="dmy"', "3/4/2026", "二零二六年四月三日"),
        ('"date"', "2026-03-04", "二零二六年三月四日"),
        ('"date" format="ymd"', "20260304", "二零二六年三月四日"),
        ('"date" format="md"', "3/4", "三月四日"),
        ('"time"', "2:05", "两点零五分"),
        ('"time" format="hms12"', "4:30pm", "十六点三十分"),
    ],
)
def test_say_as(attributes, content, expected):
    said = syllables(document(f"<say-as interpret-as={attributes}>{content}</say-as>"))
    assert "".join(syllable.character for syllable in said) == expected


@pytest.mark.parametrize(
    ("kind", "content", "words"),
    [
        ("digits", "A10", "A one zero"),
        ("cardinal", "1984", "one thousand nine hundred eighty-four"),
        ("ordinal", "3", "third"),
        ("date", "2026-03-08", "2026-03-08"),
    ],
)
def test_say_as_keeps_the_language_of_its_sentence(kind, content, words):
    def said(text, english=True):
        utterances = Passage(text, english=english).utterances()
        return [syllable.pinyin for each in utterances for syllable in each.syllables]

    element = f'<say-as interpret-as="{kind}">{content}</say-as>'
    assert said(document(f"The answer is {element}")) == said(f"The answer is {words}")
    assert not said(document(f"答案是{element}"))[-1].isupper()
    assert not said(document(f"The answer is {element}"), english=False)[-1].isupper()


def test_spans_are_places_in_the_document():
    text = (
        '\n<speak>😀甲\r\n &#x4e59;<sub alias="世卫">WHO</sub><phoneme ph="a1 a1">丙丁</phoneme>戊'
    )
    text += "</speak>"
    assert [text[s.start : s.end] for s in syllables(text)] == [
        "甲", "&#x4e59;", "WHO", "WHO", "丙", "丁", "戊",
    ]  # fmt: skip
    assert [text[s.start : s.end] for s in Passage(text).read_ahead()] == ["😀"]


@pytest.mark.parametrize(
    ("breaks", "seconds"),
    [
        ('<break time="1.5s"/>', 1.5),
        ('。<break time="200ms"/>', 0.2),
        ('<break strength="strong"/>', 0.7),
        ('<break time="1s"/> <break time="1s"/>', 2),
        ('<break strength="none"/>', 0),
    ],
)
def test_a_break_lasts_as_long_as_it_says_at_any_speed(synthesizer, breaks, seconds):
    before, after = synthesizer.speak(document(f"甲{breaks}乙"), speed=2).timings
    assert after.start_seconds - before.end_seconds == pytest.approx(seconds, abs=0.02)


def test_breaks_at_the_ends_are_kept(synthesizer):
    speech = synthesizer.speak(document('<break time="1s"/>好<break time="2s"/>'))
    assert speech.timings[0].start_seconds == pytest.approx(1, abs=0.08)
    assert speech.seconds - speech.timings[0].end_seconds == pytest.approx(2, abs=0.08)


def test_prosody_and_voice_compound_with_the_callers_options(synthesizer):
    voice = synthesizer.voices[-1]
    inner = '<prosody rate="+100%" pitch="-1st" volume="soft">你好世界</prosody>'
    text = document(
        f'<voice name="{voice}"><prosody rate="50%" pitch="+3st">{inner}</prosody></voice>'
    )
    marked = synthesizer.speak(text, speed=1.5, seed=0, volume=2)
    expected = synthesizer.speak("你好世界", voice, 1.5, seed=0, pitch=2, volume=-4)
    assert np.array_equal(marked.samples, expected.samples)


def test_a_style_ends_with_its_element(synthesizer):
    text = document('你好<prosody volume="silent">世界</prosody>再见')
    assert [active_rms(chunk.samples) > 0 for chunk in synthesizer.stream(text)] == [1, 0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<speak>\n好", "line 2, column 1: no element found"),
        ("<speak>甲&乙</speak>", "not well-formed"),
        ("<speak>\ud800</speak>", "not well-formed"),
        ('<!DOCTYPE speak [<!ENTITY a "好">]><speak>&a;</speak>', "DOCTYPE"),
        ('<?xml version="1.0"?><p>好</p>', "outermost"),
        (document("<div>好</div>"), "<div> is not supported"),
        (document('<prosody speed="2">好</prosody>'), "speed"),
        (document('<prosody rate="-100%">好</prosody>'), "rate='-100%' should be like"),
        (document('<prosody pitch="shrill">好</prosody>'), "should be like"),
        (document('好<break time="5"/>'), "should be like"),
        (document("好。" * 50 + '<break time="31s"/>'), "the most is 30"),
        (document('<sub alias="甲"><break/></sub>'), "only text"),
        (document("<sub>好</sub>"), "needs the attribute alias"),
        (document('<phoneme alphabet="ipa" ph="a">好</phoneme>'), "use 'pinyin'"),
        (document('<phoneme ph="hao">好</phoneme>'), "not pinyin with tones"),
        (document('<phoneme ph="hao3">你好</phoneme>'), "one syllable for each"),
        (document('<say-as interpret-as="date">2026-13-01</say-as>'), "cannot be read as date"),
        (document('<say-as interpret-as="poem">好</say-as>'), "should be one of"),
    ],
)
def test_bad_markup_is_refused_at_once_with_its_cause(text, cause):
    with pytest.raises(TextError, match=cause):
        Passage(text)


def test_a_bad_voice_or_speed_late_in_the_text_is_refused_at_once(synthesizer):
    for late in ['<voice name="nobody">好</voice>', '<prosody rate="9">好</prosody>']:
        with pytest.raises(OptionError):
            synthesizer.stream(document("好。" * 50 + late))


_TEXT = st.sampled_from(
    ["好", "行。", "12", " ", "\n", "\r\n", "A", "😀", "&amp;", "&#10;", "&#32;", "[a1]"]
)
_TAGS = [
    "s",
    "p",
    'sub alias="甲1"',
    'sub alias=""',
    'phoneme ph="a1"',
    'prosody rate="2"',
    "break",
]
_TAGS += [f'say-as interpret-as="{kind}"' for kind in ("digits", "date", "ordinal", "telephone")]


def _wrapped(inner):
    def wrap(tag, body):
        return f"<{tag}>{body}</{tag.split()[0]}>"

    return st.lists(inner | st.builds(wrap, st.sampled_from(_TAGS), inner), max_size=4).map("".join)


@settings(max_examples=300)
@given(st.recursive(_TEXT, _wrapped, max_leaves=10).map(document))
def test_any_document_is_read_in_order_or_refused(text):
    with contextlib.suppress(TextError):
        read = syllables(text)
        starts = [syllable.start for syllable in read]
        assert starts == sorted(starts) and all(s.start <= s.end < len(text) for s in read)
        subtitler = Subtitler("vtt")
        timings = [Timing("", "", s.start, s.end, 2 * n, 2 * n + 1) for n, s in enumerate(read)]
        assert "&lt;" not in subtitler.add(timings, Passage(text).runs) + subtitler.finish()

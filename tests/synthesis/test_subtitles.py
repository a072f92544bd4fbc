import io
import re

import av
import pytest

from kouji.errors import OptionError
from kouji.synthesis import Passage, Timing
from kouji.synthesis.subtitles import Subtitler

TIMES = re.compile(r"\d\d:\d\d:\d\d[,.]\d{3} --> .*\n(.*)\n\n")


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("“好。”他说：“第2名！”", ["“好。”", "他说：“第2名！”"]),
        (
            "今天天气很好，风也不大，我们一起去公园散步吧。",
            ["今天天气很好，风也不大，", "我们一起去公园散步吧。"],
        ),
        ("重庆[chong2 qing4]（直辖市）", ["重庆（直辖市）"]),
        ("# 标题\n- **涨了15**%，见[手册](https://a.cn/b)[1]。", ["标题", "涨了15%，见手册。"]),
        ("<p>解得$x=\\sqrt{2}$。</p>\n```\ncode\n```\n| 甲 | `乙` |", ["解得x=√2。", "甲 乙"]),
        ("……", []),
        ("标题\n\n\n正文😀", ["标题", "正文😀"]),
        ("号码是" + "1234" * 8, ["号码是" + "1234" * 8]),
        ('<speak>\n<s>甲<sub alias="和">&amp;</sub>乙</s><s>丙</s></speak>', ["甲&乙", "丙"]),
    ],
)
def test_cues_show_the_text_as_written(synthesizer, text, cues):
    assert TIMES.findall(synthesizer.speak(text, seed=0).subtitles()) == cues


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_a_player_finds_each_sentence_at_its_time(synthesizer, name):
    speech = synthesizer.speak("你好。再见。", seed=0)
    with av.open(io.BytesIO(speech.subtitles(name).encode())) as container:
        packets = [packet for packet in container.demux() if packet.size]
        found = [(bytes(p).decode(), p.pts, p.pts + p.duration) for p in packets]
    edges = [(round(t.start_seconds * 1000), round(t.end_seconds * 1000)) for t in speech.timings]
    assert found == [("你好。", edges[0][0], edges[1][1]), ("再见。", edges[2][0], edges[3][1])]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("srt", "1\n01:01:01,500 --> 01:01:02,000\n＜b＞好 --＞ ｛＼an8｝&\n\n"),
        ("vtt", "WEBVTT\n\n1\n01:01:01.500 --> 01:01:02.000\n&lt;b&gt;好 --&gt; {\\an8}&amp;\n\n"),
    ],
)
def test_text_cannot_become_markup_or_another_cue(name, expected):
    subtitler, runs = Subtitler(name), Passage("<b>好\n\n-->\0{\\an8}&", layout=False).runs
    written = subtitler.add([Timing("好", "hao3", 3, 4, 3661.5, 3661.9996)], runs)
    written += subtitler.finish()
    assert written == expected


def test_an_unknown_format_is_refused(synthesizer):
    with pytest.raises(OptionError, match="srt or vtt"):
        synthesizer.speak("好").subtitles("ass")

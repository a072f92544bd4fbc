import csv

import numpy as np
import pytest
import soundfile

import kouji
from kouji.books import dub, read_cues
from kouji.books.dubbing import Cue
from kouji.errors import FileError

LINE = "今天天气很好，我们去公园。"
SRT = """\
1
00:00:01,000 --> 00:00:03,000
<i>你好</i>
朋友

2
00:00:04,000 --> 00:00:04,200
{\\an8}- 你是谁？
- 是我😀

3
00:00:09,000 --> 00:00:10,500
[音乐]
"""


def cues_of(folder, text, name="a.srt", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_cues(folder / name)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\n"), ("gb18030", "\r\n")])
def test_cues_lose_their_markup_and_their_notes_of_sounds(tmp_path, encoding, end):
    assert cues_of(tmp_path, SRT.replace("\n", end), encoding=encoding) == [
        (1, 1, 3, "你好 朋友", []),
        (2, 4, 4.2, "你是谁？ ，是我😀", []),
        (3, 9, 10.5, "", ["[音乐]"]),
    ]


def test_webvtts_names_comments_and_escapes_are_not_spoken(tmp_path):
    text = (
        "WEBVTT\n\nintro\n00:01.000 --> 00:03.000 align:start\n<v 张三>甲&amp;乙</v>\n\n"
        "NOTE 注释\n不读\n\n3f2a/17-0\n00:04.000 --> 00:05.000\n<c>你</c><00:00:04.500>好\n\n"
        "00:06.000 --> 00:07.000\n2024\n\n00:08.000 --> 00:09.000\nNOTE this\n"
    )
    said = [cue.text for cue in cues_of(tmp_path, text, "a.vtt")]
    assert said == ["甲&乙", "你好", "2024", "NOTE this"]


def test_cues_need_no_blank_line_between_them(tmp_path):
    assert cues_of(tmp_path, SRT.replace("\n\n", "\n")) == cues_of(tmp_path, SRT)


def test_of_two_languages_the_chinese_is_taken(tmp_path, caplog):
    text = "WEBVTT\n\n00:03.000 --> 00:04.000\n再见\nBye\n\n00:01.000 --> 00:02.000\nHello\n你好\n"
    assert [cue.text for cue in cues_of(tmp_path, text, "a.vtt")] == ["你好", "再见"]
    assert "two languages" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("你好", "no cues"),
        (SRT.replace("00:00:04,200", "0004,200"), "00:00:04,000 --> 0004,200"),
        (SRT.replace("00:00:04,200", "00:00:02,000"), "cue 2 .* ends before it starts"),
        (SRT.replace("00:00:10,500", "99:00:00,000"), "24 hours"),
    ],
)
def test_bad_subtitles_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        cues_of(tmp_path, text)


def test_all_sound_lies_in_its_cue_at_no_more_speed_than_it_needs(synthesizer, tmp_path):
    natural = synthesizer.speak(LINE, seed=0).seconds
    shares = [1.5, 0.95, 0.8, 0.72]
    cues = [Cue(n, 6 * n + 1, 6 * n + 1 + share * natural, LINE) for n, share in enumerate(shares)]
    lines = dub(cues, tmp_path / "a.wav", synthesizer)
    samples, rate = soundfile.read(tmp_path / "a.wav")
    assert len(samples) == round(cues[-1].end * rate)
    for cue, line, share in zip(cues, lines, shares, strict=True):
        own = samples[round(cue.start * rate) : round(cue.end * rate)]
        assert np.abs(own[: rate // 2]).max() > 0.05 and not line.overrun
        assert line.speed == (1 if share > 1 else pytest.approx(1.04 / share, rel=0.05))
        own[:] = 0
    assert not samples.any()

    dub(cues, tmp_path / "b.wav", kouji.Synthesizer(threads=2))
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()


def test_a_line_that_cannot_fit_is_whole_and_the_next_makes_up_for_it(synthesizer, tmp_path):
    hurried = synthesizer.speak(LINE, speed=1.5, seed=0).seconds
    cues = [Cue(1, 0, hurried - 0.6, LINE), Cue(2, hurried - 0.6, 2.2 * hurried, LINE)]
    first, second = dub(cues, tmp_path / "a.wav", synthesizer)
    assert (first.end, first.overrun) == pytest.approx((hurried, 0.6))
    assert second.start == first.end and 1 < second.speed < 1.5 and not second.overrun


def test_the_command_reports_what_does_not_fit_or_is_left_out(kouji_command, tmp_path):
    cues_of(tmp_path, SRT)
    outputs = "-o", tmp_path / "a.flac", "--report", tmp_path / "a.tsv"
    status, report, _ = kouji_command("dub", tmp_path / "a.srt", *outputs)
    assert status == 0 and "2 of 3 lines fit" in report
    assert "Cue 2 at 0:04 runs" in report and "'😀'" in report and "'[音乐]'" in report
    with (tmp_path / "a.tsv").open(encoding="utf-8-sig") as table:
        overruns = [float(row["overrun"]) > 0 for row in csv.DictReader(table, delimiter="\t")]
    assert overruns == [False, True, False]
    assert (
        "is an input"
        in kouji_command("dub", tmp_path / "a.srt", *outputs[:3], tmp_path / "a.srt")[2]
    )

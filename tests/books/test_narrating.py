import json
import tracemalloc

import av
import numpy as np
import pytest
import scipy.signal
import soundfile

import kouji
from kouji.audio import read_audio
from kouji.audio.m4b import write_m4b
from kouji.audio.writing import write_audio
from kouji.books import Book, Chapter, Narrator, narrate, narrating
from kouji.errors import AudioError, FileError, OptionError, TextError

BOOK = Book(
    "山河记",
    [
        Chapter("一/始", "他去银行。"),
        Chapter("插图", "😀"),
        Chapter("二", "天亮了😀"),
        Chapter("三", "再见。"),
    ],
    author="佚名",
)
NAMES = ["0001 一 始.wav", "0002 二.wav", "0003 三.wav"]


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


@pytest.fixture
def speak(synthesizer, tmp_path):
    def run(book=BOOK, narrator=None, output=tmp_path, synthesizer=synthesizer):
        return narrate(book, output, synthesizer, narrator, format_name="wav")

    return run


def test_each_chapter_is_what_speak_gives_and_then_silence(speak, synthesizer, tmp_path):
    assert speak() == (3, 0, {"😀": 2})
    assert list(contents(tmp_path)) == [*NAMES, "book.json"]
    expected = synthesizer.speak("再见。", seed=0).samples
    found, _ = soundfile.read(tmp_path / NAMES[2])
    np.testing.assert_allclose(found[: len(expected)], expected, atol=1e-4)
    assert len(found) > len(expected) and not found[len(expected) :].any()


def test_resumed_equals_uninterrupted(speak, tmp_path, monkeypatch):
    def stopped_in_the_second(file, *arguments, **options):
        if file.name == NAMES[1]:
            file.with_name(".0123.partial.wav").touch()
            raise KeyboardInterrupt
        write_audio(file, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(narrating, "write_audio", stopped_in_the_second)
        speak(output=tmp_path / "resumed")
    assert speak(output=tmp_path / "resumed").kept == 1
    speak(output=tmp_path / "whole")
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_only_what_has_changed_is_spoken_again(speak, tmp_path):
    speak()
    (tmp_path / "notes.txt").write_text("mine")
    assert speak(synthesizer=kouji.Synthesizer(lexicon={"银行": "yin2 xing2"})).kept == 2
    assert speak(BOOK._replace(chapters=[BOOK.chapters[0], Chapter("二", "天黑了。")])).kept == 0
    assert list(contents(tmp_path)) == [*NAMES[:2], "book.json", "notes.txt"]


def test_finished_work_and_the_user_s_files_are_not_replaced(speak, tmp_path):
    speak()
    (tmp_path / NAMES[1]).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(OptionError, match=r"speed = 1\.0, not 2"):
        speak(narrator=Narrator(speed=2))
    with pytest.raises(OptionError, match="title = 山河记"):
        speak(BOOK._replace(title="另一本"))
    with pytest.raises(FileError, match="would be replaced"):
        speak()
    assert contents(tmp_path) == before


def test_a_book_with_nothing_to_say_is_refused(speak, tmp_path):
    with pytest.raises(TextError, match="nothing that can be spoken"):
        speak(BOOK._replace(chapters=[BOOK.chapters[1], Chapter("", " ")]))
    assert not contents(tmp_path)


def test_an_m4b_has_its_chapters_where_they_are_heard(kouji_command, synthesizer, tmp_path):
    texts = ["第一章 起\n作者：佚名\n", "第二章 承\n天亮了。\n"]
    (tmp_path / "山河.txt").write_text("".join(texts), "utf-8")
    assert kouji_command("book", tmp_path / "山河.txt", "-o", tmp_path / "a.m4b")[0] == 0
    assert list(contents(tmp_path)) == ["a.m4b", "山河.txt"]
    with av.open(tmp_path / "a.m4b") as container:
        tags, marks = container.metadata, container.chapters()
    assert (tags["title"], tags["artist"], tags["media_type"]) == ("山河", "佚名", "2")
    assert json.loads(tags["AIGC"])["Label"] == "1"
    assert [mark["metadata"]["title"] for mark in marks] == ["第一章 起", "第二章 承"]

    heard, start = read_audio(tmp_path / "a.m4b"), float(marks[1]["start"] * marks[1]["time_base"])
    second = synthesizer.speak(texts[1], seed=0, sample_rate=16_000).samples
    match = scipy.signal.correlate(heard, second, "valid")
    assert match.argmax() / 16_000 == pytest.approx(start + 0.05, abs=0.05)
    assert match.max() == pytest.approx(second @ second, rel=0.1)
    assert len(heard) / 16_000 == pytest.approx(marks[1]["end"] * marks[1]["time_base"], abs=0.01)


def test_joining_takes_no_more_memory_for_a_longer_book(tmp_path):
    write_audio(tmp_path / "a.aac", [np.zeros(480_000, np.float32)], source_rate=48_000)
    peaks = []
    for count in (10, 30):
        tracemalloc.start()
        write_m4b(tmp_path / "a.m4b", [("一", tmp_path / "a.aac")] * count, "书")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    with av.open(tmp_path / "a.m4b") as container:
        frames = sum(packet.size > 0 for packet in container.demux(audio=0))
    assert frames // 30 in range(469, 472)
    assert peaks[1] - peaks[0] < 4 * frames  # bytes; FFmpeg's muxer keeps dozens for each frame


def test_a_damaged_part_is_named(tmp_path):
    write_audio(tmp_path / "a.aac", [np.zeros(8000, np.float32)], source_rate=16_000)
    (tmp_path / "a.aac").write_bytes((tmp_path / "a.aac").read_bytes()[:-1])
    with pytest.raises(AudioError, match=r"a\.aac is damaged"):
        write_m4b(tmp_path / "a.m4b", [("一", tmp_path / "a.aac")], "书")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give -o"),
        ("-o a.mp3", "or to a folder"),
        ("-o a.m4b --format mp3", "one file of AAC"),
        ("-o a --voice nobody", "nobody"),
        ("-o a --sample-rate 9000", "Hz"),
        ("-o a.txt", "is an input"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(
    kouji_command, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("你好。", "utf-8")
    status, _, error = kouji_command("book", "a.txt", *options.split())
    assert (status, error.count("\n")) == (1, 1) and cause in error
    assert list(contents(tmp_path)) == ["a.txt"]

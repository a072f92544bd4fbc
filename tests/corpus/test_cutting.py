import re

import numpy as np
import pytest
import soundfile

from kouji.audio import ANALYSIS_RATE, read_audio
from kouji.corpus.cutting import gathering
from kouji.corpus.cutting.gathering import tidy
from kouji.corpus.cutting.pauses import find_pieces
from kouji.corpus.cutting.pieces import write_pieces
from kouji.corpus.cutting.scripts import script_text
from kouji.corpus.layouts import read_corpus
from kouji.corpus.preparation import prepare
from kouji.errors import CorpusError, FileError


def texts_in(data):
    return [row.text for row in read_corpus(data / "manifest.tsv")]


def bursts(*seconds):
    """Faint hiss and loud noise in turn, for these lengths of time."""
    levels = np.repeat(
        np.resize([1e-3, 0.1], len(seconds)), np.multiply(seconds, 16000).astype(int)
    )
    return (levels * np.random.default_rng(0).normal(size=len(levels))).astype(np.float32)


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ((1, 3, 0.6, 3, 0.2, 3, 1), [(0.8, 4.3), (4.4, 11.1)]),
        ((1, 5, 0.2, 5, 0.3, 5, 1), [(0.8, 11.35), (11.35, 16.8)]),
        ((1, 0.5, 0.6, 3, 2, 0.03, 2), [(0.8, 5.4)]),
    ],
    ids=["at sentences", "at the longest pause when too long", "no scraps or clicks"],
)
def test_where_a_recording_is_cut_whatever_its_blocks(seconds, expected):
    samples = bursts(*seconds)
    np.testing.assert_allclose(find_pieces([samples]), expected, atol=0.03)
    assert find_pieces(np.array_split(samples, 37)) == find_pieces([samples])


def test_pieces_hold_the_recordings_own_samples(tmp_path):
    samples = np.random.default_rng(0).integers(-9999, 9999, 40 * ANALYSIS_RATE, np.int16)
    soundfile.write(tmp_path / "long.wav", samples, ANALYSIS_RATE)
    pieces = {span: tmp_path / f"{span}.flac" for span in [(35, 39), (1, 20), (16, 17)]}
    write_pieces(tmp_path / "long.wav", pieces.items())
    for (start, end), path in pieces.items():
        expected = samples[start * ANALYSIS_RATE : end * ANALYSIS_RATE] / 32768
        np.testing.assert_allclose(read_audio(path), expected, atol=1 / 32768)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "你好\r\n\r\n  用 iPhone\r\n"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n你好\n\n00:03.000 --> 00:04.000\n用 iPhone"),
        (
            "a.SRT",
            "1\n00:00:01,000 --> 00:00:02,000\n[音乐]<i>你好</i>\nHello\n\n"
            "2\n00:00:03,000 --> 00:00:04,000\n用 iPhone\nUse an iPhone\n",
        ),
    ],
)
def test_only_the_spoken_words_of_a_script_are_taken(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode("utf-16"))
    assert script_text(tmp_path / name) == "你好 用 iPhone"


def test_a_script_is_followed_through_retakes_skips_and_asides(sentences, record, tmp_path):
    order = [0, 1, 1, 2, 15, 4, 5, 3, 7, 8]
    record(tmp_path / "in/take.flac", [sentences[number] for number in order])
    script = "\n".join(["第一章：", *(sentence.text for sentence in sentences[:9])])
    (tmp_path / "in/文稿.txt").write_bytes(script.encode("gbk"))
    done = prepare(tmp_path / "in", tmp_path / "data")
    assert texts_in(tmp_path / "data") == [sentences[n].text * (n != 15) for n in order]
    assert [verdict.cause for verdict in done.left_out if verdict.cause != "unusable"] == [
        "unscripted"
    ]
    assert [words for _, words in done.unsaid] == ["第一章：", sentences[6].text]


def test_the_wrong_script_is_refused(sentences, record, tmp_path):
    record(tmp_path / "take.wav", sentences[:5])
    cues = [f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{sentences[10 + n].text}\n" for n in range(9)]
    (tmp_path / "take.srt").write_text("\n".join(cues), "utf-8")
    with pytest.raises(CorpusError, match="5 clips are not in the script"):
        prepare(tmp_path / "take.wav", tmp_path / "data")


def test_kaldi_segments_are_cut_where_they_say(sentences, record, tmp_path):
    record(tmp_path / "in/long.wav", sentences[:2])
    first, second = (len(sentence.samples) / ANALYSIS_RATE for sentence in sentences[:2])
    for name, content in {
        "wav.scp": "long long.wav",
        "segments": f"a long 0 {first}\nb long {first + 1} {first + 1 + second}",
        "text": f"a {sentences[0].text}\nb {sentences[1].text}",
    }.items():
        (tmp_path / "in" / name).write_text(content, "utf-8")
    done = prepare(tmp_path / "in", tmp_path / "data")
    assert (len(done.clips), done.left_out) == (2, [])


@pytest.fixture
def whisper(monkeypatch):
    """The texts that a stand-in for Whisper has yet to give, one for each clip."""
    waiting = []

    class Whisper:
        def __init__(self, model):
            pass

        def transcribe(self, clips):
            return [waiting.pop(0) for _ in clips]

    monkeypatch.setattr(gathering, "Whisper", Whisper)
    return waiting


def test_corrections_outlast_preparing_again(sentences, record, tmp_path, whisper):
    texts, data = [sentence.text for sentence in sentences], tmp_path / "data"
    record(tmp_path / "a.wav", sentences[:5])
    whisper += [texts[0], texts[12], *texts[2:5]]
    assert len(prepare(tmp_path, data).left_out) == 1

    edited = (data / "manifest.tsv").read_text("utf-8").replace(texts[12], texts[1])
    edited = re.sub(f".*{texts[3]}.*\n", "", edited)
    (data / "manifest.tsv").write_text(edited, "utf-8")
    for corpus in (tmp_path, data / "manifest.tsv"):
        done = prepare(corpus, data)
        assert (len(done.clips), done.left_out) == (4, [])

    record(tmp_path / "b.wav", sentences[5:6])
    whisper.append(texts[5])
    assert {clip.speaker for clip in prepare(tmp_path, data, speaker="me").clips} == {"me"}
    assert texts_in(data) == [texts[number] for number in (0, 1, 2, 4, 5)]

    (tmp_path / "a.wav").unlink()
    prepare(tmp_path, data)
    assert len(list(data.glob("cuts/*/*"))) == len(texts_in(data)) == 1
    assert (data / "manifest.1.tsv").read_text("utf-8") == edited


def test_the_users_own_manifest_is_not_replaced(sentences, record, tmp_path):
    record(tmp_path / "in/a.wav", sentences[:1])
    (tmp_path / "manifest.tsv").write_text("path\tspeaker\ttext\tpinyin\n")
    with pytest.raises(FileError, match=r"manifest\.tsv would be replaced"):
        prepare(tmp_path / "in", tmp_path)


def test_a_transcript_is_tidied_and_keeps_its_english():
    assert tidy(" 我們用iPhone 15, 好嗎? 對,1,000台") == "我们用iPhone 15, 好吗？对，1,000台。"

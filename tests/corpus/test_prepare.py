import shutil

import numpy as np
import pytest
import soundfile
import soxr

from kouji.audio import SPEECH_LEVEL, active_rms
from kouji.audio.spec import ANALYSIS
from kouji.corpus.pitch import track_pitch
from kouji.corpus.preparation import prepare
from kouji.corpus.prepared import ALIGNMENTS, PreparedData
from kouji.errors import FileError
from kouji.text.phones import INITIALS, PHONES


@pytest.fixture
def corpus(spoken_corpus, tmp_path):
    """A manifest of six clips that a test may change."""
    folder = shutil.copytree(spoken_corpus[0].parent, tmp_path / "corpus")
    lines = (folder / "clips.tsv").read_text("utf-8").split("\n")
    (folder / "clips.tsv").write_text("\n".join(lines[:7]) + "\n", "utf-8")
    return folder / "clips.tsv"


def test_pitch_follows_a_known_glide():
    hertz = np.linspace(110, 220, 64 * ANALYSIS.hop)
    phase = 2 * np.pi * hertz.cumsum() / 16000
    pitch = track_pitch(
        sum(np.sin(k * phase) / k for k in range(1, 9)).astype(np.float32), ANALYSIS
    )
    assert pitch.voiced[3:-3].all()
    np.testing.assert_allclose(
        pitch.hertz[3:-3], hertz[ANALYSIS.hop // 2 :: ANALYSIS.hop][3:-3], rtol=0.005
    )


def test_the_aligner_recovers_known_syllable_starts(prepared, spoken_corpus):
    data, errors = PreparedData(prepared), []
    for index, clip in enumerate(data.clips):
        example = data[index]
        starts = (
            clip.first_frame + example.durations.cumsum() - example.durations
        ) / ANALYSIS.frame_rate
        found = starts[[PHONES[phone] in INITIALS for phone in example.tokens[:, 0]]]
        true = [t.start_seconds for t in spoken_corpus[1][clip.name] if t.pinyin != "r5"]
        errors += list(abs(found - true))
    assert np.median(errors) < 0.035  # seconds, about two frames


def test_clips_are_whole_levelled_and_one_is_held_out_for_each_speaker(prepared):
    data = PreparedData(prepared)
    assert sorted(data.clips[index].speaker for index in data.split("validation")) == data.speakers
    for index in range(len(data.clips)):
        example = data[index]
        assert example.durations.min() >= 1
        assert (
            example.durations.sum() == len(example.pitch) == len(example.samples) / data.audio.hop
        )
        assert active_rms(example.samples) == pytest.approx(SPEECH_LEVEL, rel=0.1)


def test_each_bad_row_is_listed_with_its_reason(corpus, tmp_path, kouji_command):
    folder = corpus.parent
    (folder / "text.wav").write_text("not audio")
    soundfile.write(folder / "silent.wav", np.zeros(16000), 16000)
    soundfile.write(folder / "long.wav", np.zeros(31 * 16000), 16000)
    bad = {
        "missing.wav\tlow\t你好": "No such file",
        "text.wav\tlow\t你好": "as audio",
        "silent.wav\tlow\t你好": "no voiced speech",
        "long.wav\tlow\t你好": "the limit is 30 s",
        "0.wav\tlow\t你好": "the same audio",
        "10.wav\tlow\t。": "nothing",
        f"11.wav\tlow\t{'你好' * 100}": "too short for 200 syllables",
        "12.wav\t\t你好": "lacks a path or a speaker",
    }
    corpus.write_text(corpus.read_text("utf-8") + "\n".join(bad), "utf-8")
    status, output, _ = kouji_command("prepare", corpus, "-o", tmp_path / "data")
    assert (status, len(PreparedData(tmp_path / "data").clips)) == (0, 6)
    assert "Left out: 8" in output
    report = (tmp_path / "data/left_out.tsv").read_text("utf-8").splitlines()[1:]
    for line, reason in zip(report, bad.values(), strict=True):
        assert reason in line


def test_resuming_reuses_analyses_but_sees_an_edited_recording(corpus, tmp_path):
    first = prepare(corpus, tmp_path / "data")
    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("data/clips/*/*")}
    assert prepare(corpus, tmp_path / "data") == first

    samples, _ = soundfile.read(corpus.parent / "0.wav")
    stereo = np.stack([soxr.resample(samples, 16000, 44100)] * 2, axis=1)
    soundfile.write(corpus.parent / "0.wav", stereo, 44100)
    (before,), (after,) = (
        [clip for clip in done.clips if clip.name == "0"]
        for done in (first, prepare(corpus, tmp_path / "data"))
    )
    assert after.key != before.key
    assert after.frames == pytest.approx(before.frames, abs=3)
    unchanged = {file: time for file, time in written.items() if file.stem != before.key}
    assert unchanged == {file: file.stat().st_mtime_ns for file in unchanged}


def test_an_earlier_corpus_leaves_no_clips_behind_and_the_users_files_stay(corpus, tmp_path):
    prepare(corpus, tmp_path / "data")
    (tmp_path / "data/clips/00").mkdir(exist_ok=True)
    (tmp_path / "data/clips/00/mine.safetensors").touch()
    corpus.write_text("path,text\n1.wav,请问去地铁站应该怎么走？", "utf-8")
    (clip,) = prepare(corpus, tmp_path / "data").clips
    assert {file.stem for file in tmp_path.glob("data/clips/*/*")} == {clip.key, "mine"}


@pytest.mark.parametrize("name", ["data.json", ALIGNMENTS, "left_out.tsv", "report.html"])
def test_a_file_that_kouji_did_not_write_is_not_replaced(corpus, name):
    (corpus.parent / name).write_text('{"mine": 1}')
    with pytest.raises(FileError, match="would be replaced"):
        prepare(corpus, corpus.parent)
    assert (corpus.parent / name).read_text() == '{"mine": 1}'


def test_damaged_data_is_an_error(prepared, tmp_path):
    data = shutil.copytree(prepared, tmp_path / "data")
    (data / ALIGNMENTS).write_bytes((data / ALIGNMENTS).read_bytes()[:-1] + b"\x7f")
    with pytest.raises(FileError, match="damaged"):
        PreparedData(data)


def test_aishell3_in_its_own_layout(shared, tmp_path):
    done = prepare(shared / "corpus/aishell3-sample", tmp_path)
    pinyin = {clip.name: clip.pinyin for clip in done.clips}
    assert (len(pinyin), done.left_out) == (13, [])
    assert pinyin["SSB01390001"] == "wo3 zi1 dao4 ni3 bu4 qi2 guan4"
    assert pinyin["SSB01390227"] == "di2 ren2 zai4 na3 r5"

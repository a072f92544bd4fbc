import json
import os
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
import soxr

from kouji.audio import read_audio
from kouji.audio.finding import audio_files
from kouji.detection import load_detector, scan_file
from kouji.detection.protocols import read_scores
from kouji.errors import AudioError

LOUDNESS = ("--detector", "numpy:std")
FFMPEG = {
    "m4a": ("aac", "ipod"),
    "m4b": ("aac", "ipod"),
    "aac": ("aac", "adts"),
    "avi": ("ac3", "avi"),
    "flv": ("aac", "flv"),
    "ts": ("aac", "mpegts"),
    "mpg": ("mp2", "mpeg"),
    "wmv": ("wmav2", "asf"),
}


def tone(seconds, rate=16_000):
    return np.float32(0.2 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate))


def write_with_ffmpeg(path, samples, rate):
    encoder, container = FFMPEG[path.suffix[1:]]
    with av.open(str(path), "w", format=container) as container:
        container.metadata["title"] = "NAME"
        stream = container.add_stream(encoder, rate=rate, layout="stereo")
        stream.cctx.bit_rate = 128_000
        frame = av.AudioFrame.from_ndarray(np.stack([samples] * 2), format="fltp", layout="stereo")
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    # Recorders made for China write their tags in GBK.
    path.write_bytes(path.read_bytes().replace(b"NAME", "录音".encode("gbk")))


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg", *FFMPEG])
def test_stereo_at_44_khz_is_found_and_heard_as_the_same_sound(tmp_path, suffix):
    path = tmp_path / f"tone.{suffix}"
    if suffix in FFMPEG:
        write_with_ffmpeg(path, tone(1, 44_100), 44_100)
    else:
        soundfile.write(path, np.stack([tone(1, 44_100)] * 2, axis=1), 44_100)
    assert audio_files(tmp_path) == [path]
    samples = read_audio(path)
    assert len(samples) == pytest.approx(16_000, abs=800)  # Codecs pad to whole frames.
    assert samples[4000:12_000].std() == pytest.approx(tone(1).std(), rel=0.03)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440
    with pytest.raises(AudioError, match="limit"):
        read_audio(path, max_seconds=0.4)


def test_no_file_is_passed_over_without_a_word(kouji_command, tmp_path, caplog):
    for name in ("a.wav", "b.silk", "c.SILK", "d"):
        soundfile.write(tmp_path / name, tone(1), 16_000, format="wav")
    assert kouji_command("detect", tmp_path, *LOUDNESS)[0] == 0
    assert "2 .silk, 1 with no extension" in caplog.text


@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (1, -1, 1, -1)])
def test_an_inverted_channel_cancels_nothing(tmp_path, signs):
    soundfile.write(tmp_path / "a.wav", np.outer(tone(1), signs), 16_000, "FLOAT")
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav"), signs[0] * tone(1), atol=1e-6)
    (window,) = scan_file(load_detector(np.std), tmp_path / "a.wav").windows
    assert (window.channel, window.score) == (0, pytest.approx(tone(1).std()))


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_reading_in_blocks_leaves_no_seam(tmp_path, suffix):
    path = tmp_path / f"long.{suffix}"
    soundfile.write(path, tone(13, 44_100), 44_100)
    whole = soxr.resample(soundfile.read(path, dtype="float32")[0], 44_100, 16_000)
    np.testing.assert_allclose(read_audio(path), whole, atol=1e-5)


def test_a_playlist_is_not_followed(tmp_path):
    soundfile.write(tmp_path / "other.wav", tone(1), 16_000)
    (tmp_path / "list.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(AudioError, match="unknown format"):
        read_audio(tmp_path / "list.m4a")


def test_a_long_recording_is_scored_throughout_in_constant_memory(tmp_path):
    samples = tone(601)
    samples[400 * 16_000 : 404 * 16_000] *= 0.1
    samples[: 8 * 16_000] = 0
    soundfile.write(tmp_path / "long.wav", samples, 16_000)
    tracemalloc.start()
    scan = scan_file(load_detector(np.std), tmp_path / "long.wav")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes / 4
    assert [window.start for window in scan.windows] == [*range(8, 600, 4), 597]
    assert (scan.seconds, scan.lowest.start, scan.lowest.end) == (601, 400, 404)


def test_bad_files_are_reported_and_the_rest_go_on(kouji_command, tmp_path):
    (tmp_path / "a.wav").write_text("not audio")
    (tmp_path / "b.wav").touch()
    soundfile.write(tmp_path / "c.wav", np.zeros(800), 16_000)
    soundfile.write(tmp_path / "d.wav", tone(1), 16_000)
    status, out, err = kouji_command("detect", "gone", tmp_path, *LOUDNESS, "--format", "json")
    document = json.loads(out)
    assert status == 1
    assert [scan["score"] for scan in document["files"]] == [pytest.approx(0.1414, abs=1e-3)]
    assert len(document["failures"]) == 4
    for cause in ("No such file", "unknown format", "b.wav is empty", "it is silent", "proof"):
        assert cause in err


def test_names_stay_text(kouji_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("=1+1.wav", "[red]你好.wav", "tab\t.wav", os.fsdecode("你.wav".encode("gbk"))):
        with (tmp_path / name).open("wb") as file:
            soundfile.write(file, tone(1), 16_000, format="wav")
    status, out, _ = kouji_command("detect", ".", *LOUDNESS, "--format", "tsv")
    (tmp_path / "scores.tsv").write_text(out)
    names = {"./=1+1.wav", "[red]你好.wav", "tab\\t.wav", "\\xc4\\xe3.wav"}
    assert (status, set(read_scores("scores.tsv"))) == (0, names)
    assert "[red]你好.wav" in kouji_command("detect", ".", *LOUDNESS)[1]


@pytest.mark.parametrize(
    ("threshold", "words"),
    [(0.01, "above threshold"), (0.1, "below threshold at 0:04 to 0:08"), (0.2, "below threshold")],
)
def test_the_table_places_each_file_against_the_threshold(
    kouji_command, tmp_path, threshold, words
):
    soundfile.write(tmp_path / "a.wav", np.append(tone(4), 0.5 * tone(4)), 16_000)
    _, out, _ = kouji_command("detect", tmp_path, *LOUDNESS, "--threshold", threshold)
    assert out.strip().endswith(words)

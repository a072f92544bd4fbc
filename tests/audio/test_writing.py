import io
import json
import os
import struct
import wave
from functools import partial

import av
import numpy as np
import pytest
import soundfile

from kouji.audio import ANALYSIS_RATE, read_audio, writing
from kouji.audio.codecs import wav_header
from kouji.audio.encoding import FORMATS, Encoder
from kouji.errors import AudioError, FileError, OptionError

LABELLED = ["wav", "flac", "mp3", "opus", "aac"]
write_audio = partial(writing.write_audio, source_rate=ANALYSIS_RATE)
TONE_HZ = 440
TONE = (0.3 * np.sin(2 * np.pi * TONE_HZ / ANALYSIS_RATE * np.arange(24_000))).astype(np.float32)
CHUNKS = np.split(TONE, [10, 7000, 7000, 15_000])


def label_in(data):
    """As a reader that is not ours finds it: by walking a WAV file's chunks, or with FFmpeg."""
    if data.startswith(b"RIFF"):
        place = 12
        while data[place : place + 4] != b"AIGC":
            place += 8 + struct.unpack_from("<I", data, place + 4)[0]
        (size,) = struct.unpack_from("<I", data, place + 4)
        return json.loads(data[place + 8 : place + 8 + size])
    with av.open(io.BytesIO(data)) as container:
        return json.loads((container.metadata | container.streams.audio[0].metadata)["AIGC"])


def assert_is_the_tone(path):
    samples = read_audio(path)
    assert len(samples) / ANALYSIS_RATE == pytest.approx(len(TONE) / ANALYSIS_RATE, abs=0.3)
    spectrum = np.abs(np.fft.rfft(samples, 2 * ANALYSIS_RATE))
    assert spectrum.argmax() / 2 == pytest.approx(TONE_HZ, abs=1)
    assert samples[6000:20_000].std() == pytest.approx(TONE.std(), rel=0.1)


@pytest.mark.parametrize("name", LABELLED)
@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
def test_a_file_holds_the_sound_and_the_label(tmp_path, name, rate):
    path = tmp_path / f"tone.{name.upper()}"
    write_audio(path, CHUNKS, rate)
    assert_is_the_tone(path)
    if name != "aac":  # ADTS states no length.
        info = soundfile.info(path)
        assert (info.samplerate, info.frames) == (rate, len(TONE) * rate // ANALYSIS_RATE)
    label = label_in(path.read_bytes())
    assert list(label) == [
        "Label",
        "ContentProducer",
        "ProduceID",
        "ReservedCode1",
        "ContentPropagator",
        "PropagateID",
        "ReservedCode2",
    ]
    assert label["Label"] == "1" and label["ProduceID"] == label["PropagateID"] != ""


@pytest.mark.parametrize("name", LABELLED)
def test_a_stream_plays_and_is_labelled_without_its_final_opening(tmp_path, name):
    parts = list(Encoder(name, ANALYSIS_RATE).stream(CHUNKS))
    assert any(parts[:-2]), "bytes must come before the last chunk goes in"
    (tmp_path / "stream").write_bytes(b"".join(parts))
    assert label_in(b"".join(parts))["Label"] == "1"
    with av.open(tmp_path / "stream") as container:
        seconds = sum(frame.samples / frame.rate for frame in container.decode(audio=0))
    assert seconds == pytest.approx(len(TONE) / ANALYSIS_RATE, abs=0.2)


@pytest.mark.parametrize("name", FORMATS)
def test_every_stated_rate_can_be_written(name):
    rates = FORMATS[name].rates
    for rate in rates[:: max(1, len(rates) // 9)]:
        assert b"".join(Encoder(name, rate).stream([TONE[:2000]]))


def test_lossless_formats_agree_and_chunks_leave_no_trace(tmp_path):
    write_audio(tmp_path / "whole.pcm", [TONE], 44_100)
    write_audio(tmp_path / "a.wav", CHUNKS, 44_100)
    write_audio(tmp_path / "a.flac", CHUNKS, 44_100)
    expected = np.fromfile(tmp_path / "whole.pcm", "<i2")
    with wave.open(str(tmp_path / "a.wav")) as plain_reader:
        assert plain_reader.readframes(10**6) == expected.tobytes()
    assert np.array_equal(soundfile.read(tmp_path / "a.flac", dtype="int16")[0], expected)


def test_samples_past_full_scale_clip_instead_of_wrapping():
    encoded = Encoder("pcm", ANALYSIS_RATE).encode(np.array([1.5, 1, -1.5], np.float32))
    assert np.frombuffer(encoded, "<i2").tolist() == [32767, 32767, -32768]


def test_the_identifier_follows_the_content(tmp_path):
    files = []
    for index, samples in enumerate([TONE, TONE, -TONE]):
        write_audio(tmp_path / f"{index}.wav", [samples])
        files.append((tmp_path / f"{index}.wav").read_bytes())
    assert files[0] == files[1]
    assert label_in(files[0])["ProduceID"] != label_in(files[2])["ProduceID"]


@pytest.mark.parametrize("name", LABELLED)
def test_a_service_can_name_itself_as_the_producer(monkeypatch, name):
    monkeypatch.setenv("KOUJI_CONTENT_PRODUCER", '某某"公司')
    assert (
        label_in(b"".join(Encoder(name, ANALYSIS_RATE).stream(CHUNKS)))["ContentProducer"]
        == '某某"公司'
    )


def test_a_wav_past_four_gibibytes_keeps_its_length():
    size = 5 << 30
    header = wav_header(ANALYSIS_RATE, b"{}", size)
    assert len(header) == len(wav_header(ANALYSIS_RATE, b"{}", None))
    assert struct.unpack_from("<QQ", header, 20) == (len(header) - 8 + size, size)
    assert soundfile.info(io.BytesIO(header + bytes(64))).format == "RF64"


def test_a_failure_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    def failing():
        yield TONE
        raise KeyboardInterrupt

    path = tmp_path / "old.mp3"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_audio(path, failing())
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


def test_refusals_name_their_cause(tmp_path):
    with pytest.raises(OptionError, match=r"must end in one of \.wav"):
        write_audio(tmp_path / "a.m4b", CHUNKS)
    with pytest.raises(OptionError, match="48000 Hz, not 44100"):
        write_audio(tmp_path / "a.opus", CHUNKS, 44_100)
    with pytest.raises(AudioError, match="no audio"):
        write_audio(tmp_path / "a.flac", [])
    (tmp_path / "folder.wav").mkdir()
    with pytest.raises(FileError, match="not an ordinary file"):
        write_audio(tmp_path / "folder.wav", CHUNKS)


def test_a_pipe_that_claims_to_be_seekable_gets_one_header():
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *_):
            return 0

        tell = seek

    reader, writer = os.pipe()
    with WindowsPipe(writer, "w") as pipe:
        writing.write_stream(pipe, [TONE[:100]], Encoder("wav", 16000))
    with io.FileIO(reader) as pipe:
        assert pipe.readall().count(b"RIFF") == 1


def test_a_file_opened_to_append_gets_one_header(tmp_path):
    with (tmp_path / "a.wav").open("ab") as stream:
        writing.write_stream(stream, CHUNKS, Encoder("wav", 16000))
    assert (tmp_path / "a.wav").read_bytes().count(b"RIFF") == 1

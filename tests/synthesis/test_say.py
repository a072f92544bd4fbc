import io
import json
import subprocess
import sys
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from kouji.cli.text_input import arriving_text
from kouji.files import decode_text
from kouji.synthesis import performance, rendering

TEXT = "今天天气很好，我们去公园吧。\n\n这是第2段。"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_say_writes_what_the_synthesizer_gives(kouji_command, synthesizer, tmp_path):
    voice = synthesizer.voices[-1]
    options = f"--voice {voice} --speed 1.2 --seed 3 --pitch -2 --volume -3 --noise-scale 0.5"
    files = "-o new/a.flac --sample-rate 8000 --subtitles a.vtt --timings a.json"
    assert kouji_command("say", TEXT, *options.split(), *files.split()) == (0, "", "")
    speech = synthesizer.speak(TEXT, voice, 1.2, 3, pitch=-2, volume=-3, noise_scale=0.5)
    speech.save("b.flac", 8000)
    assert (tmp_path / "new/a.flac").read_bytes() == (tmp_path / "b.flac").read_bytes()
    assert (tmp_path / "a.vtt").read_text("utf-8") == speech.subtitles("vtt")
    timings = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert timings == [timing._asdict() for timing in speech.timings]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_windows_saves_them(kouji_command, synthesizer, tmp_path, encoding):
    (tmp_path / "a.txt").write_text(TEXT + "\n", encoding, newline="\r\n")
    assert kouji_command("say", "--file", "a.txt", "-o", "a.wav", "--seed", 0) == (0, "", "")
    synthesizer.speak(TEXT, seed=0).save("b.wav")
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()


def test_a_pipe_in_and_out_needs_no_heavy_import(synthesizer):
    command = [sys.executable, "-X", "importtime", "-m", "kouji", "say", "-o", "-", "--seed", "0"]
    done = subprocess.run(command, input=TEXT.encode(), capture_output=True, check=True)
    expected = synthesizer.speak(TEXT, seed=0).samples
    np.testing.assert_allclose(soundfile.read(io.BytesIO(done.stdout))[0], expected, atol=2**-15)
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "onnxruntime" in imported and not imported & {"torch", "av", "fastapi", "rich.progress"}


def test_a_reader_that_leaves_ends_the_command_quietly():
    command = [sys.executable, "-m", "kouji", "say", TEXT * 500, "-o", "-", "--format", "pcm"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(4) == bytes(4)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_memory_does_not_grow_with_the_text(kouji_command, monkeypatch):
    def one_second(graphs, width, utterance, delivery, random):
        spans = np.zeros((len(utterance.syllables), 2))
        return rendering.Rendering(np.zeros(16_000, np.float32), spans)

    def peak(sentences):
        tracemalloc.start()
        files = "-o a.wav --timings a.json --subtitles a.srt --threads 2"
        assert kouji_command("say", "今天天气很好。" * sentences, *files.split())[0] == 0
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    monkeypatch.setattr(performance, "render", one_second)
    peak(1)
    assert peak(400) < peak(20) + 300_000


def test_what_is_skipped_is_named_with_its_line(kouji_command):
    assert kouji_command("say", "好。\n\n好😀。", "-o", "a.wav") == (
        0,
        "",
        "Skipped '😀' on line 3: it cannot be spoken\n",
    )


def test_text_with_nothing_to_say_makes_a_file_of_silence(kouji_command):
    status, _, error = kouji_command("say", "……", "-o", "a.mp3", "--subtitles", "a.srt")
    assert status == 0 and "Skipped '……' on line 1" in error
    assert 0.1 < soundfile.info("a.mp3").duration < 0.6


def test_standard_input_is_spoken_before_it_ends():
    command = [sys.executable, "-m", "kouji", "say", "-o", "-", "--format", "pcm"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        deadline = threading.Timer(60, process.kill)
        deadline.start()
        process.stdin.write("你好，\n😀".encode()[:-1])
        first = process.stdout.read(2000)
        rest, error = process.communicate("😀".encode()[-1:] + "世界".encode())
        deadline.cancel()
    assert first and len(rest) > 20_000 and "Skipped '😀' on line 2" in error.decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("text", ["OK\r\n" + TEXT, "谢谢", "OK\r"])
@pytest.mark.parametrize("block", [1, 5, 1000])
def test_standard_input_in_any_encoding_and_blocks(monkeypatch, encoding, text, block):
    data = text.encode(encoding)
    blocks = (data[start : start + block] for start in range(0, len(data), block))
    pipe = SimpleNamespace(read1=lambda _: next(blocks, b""))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
    assert "".join(arriving_text()) == decode_text(data, "whole")


def test_a_lexicon_is_used(kouji_command, tmp_path):
    (tmp_path / "words.txt").write_text("银行 yin2 xing2\n", "utf-8")
    kouji_command("say", "银行", "-o", "a.wav", "--lexicon", "words.txt", "--timings", "a.json")
    assert "xing2" in (tmp_path / "a.json").read_text("utf-8")


def test_each_line_gets_a_file_and_a_bad_one_stops_no_other(kouji_command, synthesizer, tmp_path):
    script = "你好😀\n \n<speak>\n=再见\n"
    status, _, error = kouji_command("say", script, "--each-line", "-o", "out", "--seed", 0)
    assert status == 1 and "line 3: " in error and "1 of 3 lines" in error
    assert "Skipped '😀' on line 1" in error
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == [
        "0001.wav",
        "0003.wav",
        "index.tsv",
    ]
    rows = [row.split("\t") for row in (tmp_path / "out/index.tsv").read_text("utf-8").splitlines()]
    assert [row[:3] for row in rows[1:]] == [
        ["0001.wav", "1", "你好😀"],
        ["", "3", "<speak>"],
        ["0003.wav", "4", "'=再见"],
    ]
    synthesizer.speak("=再见", seed=0).save("alone.wav")
    assert (tmp_path / "out/0003.wav").read_bytes() == (tmp_path / "alone.wav").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("\ufeff -o a.wav", "the text is empty"),
        ("好 -o a.txt", "must end in one of"),
        ("好 -o a.wav --format mp3", "--format is mp3"),
        ("好 -o a.wav --sample-rate 7", "Hz, not 7"),
        ("好 -o a.wav --voice nobody", "choose from"),
        ("好 -o a.wav --subtitles a.ass", ".srt or .vtt"),
        ("好 -o a.wav --subtitles a.srt --timings b.wav", ".json"),
        ("好 -o a.wav --file a.txt", "not both"),
        ("-o a.wav --file missing.txt", "cannot read missing.txt"),
        ("好 -o a.wav --lexicon missing.txt", "cannot read missing.txt"),
        ("好 -o - --each-line", "writes a folder"),
        ("好 -o out --each-line --speed 9", "speed must be"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(kouji_command, tmp_path, arguments, cause):
    status, _, error = kouji_command("say", *arguments.split())
    assert status == 1 and cause in error and error.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_voices_lists_the_default_first(kouji_command, synthesizer):
    status, listing, _ = kouji_command("voices")
    assert (
        status == 0 and [row.split("\t")[0] for row in listing.splitlines()] == synthesizer.voices
    )

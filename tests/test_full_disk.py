"""A disk that fills costs one line, and leaves no scratch file."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")

TEXT = "今天天气很好，我们一起去公园散步吧。"


@contextmanager
def room_for(size):
    """No file can grow past `size` bytes, and the write that tries fails as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "command",
    [
        f"say {TEXT} -o a.wav --subtitles a.srt --timings a.json",
        *(f"say {TEXT} -o a.{name}" for name in ("flac", "mp3", "opus", "aac")),
        f"say {TEXT} -o lines --each-line",
        "export {run} -o model",
    ],
)
def test_nothing_is_left(kouji_command, finished_run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    with room_for(3000):
        status, _, error = kouji_command(*command.format(run=finished_run).split())
    assert (status, error.count("\n")) == (1, 1) and "partial" not in error
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_standard_output_that_is_full():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "kouji", "voices"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"kouji: No space left on device\n")

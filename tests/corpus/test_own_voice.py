"""docs/own-voice.md, followed from a folder of recordings to speech."""

import re
import shlex
from pathlib import Path

from kouji.audio import ANALYSIS_RATE, active_rms, read_audio

PAGE = Path(__file__).parents[2] / "docs/own-voice.md"


def test_the_page_leads_to_speech(sentences, record, kouji_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record(Path("recordings/story.mp3"), sentences[:9])
    Path("recordings/story.txt").write_text("".join(one.text for one in sentences[:9]), "utf-8")
    page = re.sub(r"--minutes \d+", "--minutes 0.0001 --set batch_clips=2", PAGE.read_text("utf-8"))
    for command in re.findall(r"^kouji (.*)", page, re.M):
        status, _, errors = kouji_command(*shlex.split(command))
        assert status == 0, errors
    assert "Kept: 9 of 9 clips" in Path("runs/data/report.html").read_text("utf-8")
    speech = read_audio("hello.wav")
    assert 1 < len(speech) / ANALYSIS_RATE < 5
    assert active_rms(speech) > 0.01

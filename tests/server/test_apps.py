import io
import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote_plus

import pytest
import soundfile

from kouji.cli import app
from kouji.server import speech_api

ROOT = Path(__file__).parents[2]
AWKWARD = "他说：'1+1=2' & \"50%\"，$HOME `id` a\\b {{好}}"


@pytest.fixture
def requests(monkeypatch):
    """Each speech request, as the server understood it."""
    understood, answer = [], speech_api.speech_answer

    def noted(service, request):
        understood.append(request)
        return answer(service, request)

    monkeypatch.setattr(speech_api, "speech_answer", noted)
    return understood


def test_legado_can_speak_with_what_it_imports(keyed_server, synthesizer, requests):
    """The app is for Android alone, so this takes the steps of its class AnalyzeUrl."""
    assert keyed_server.ask("/v1/apps/legado").status == 401
    engines = keyed_server.ask("/v1/apps/legado?api_key=secret").json()
    assert len({engine["id"] for engine in engines}) == len(synthesizer.voices)
    engine = engines[-1]
    scripts = {
        "java.encodeURI(speakText)": quote_plus(AWKWARD),
        "Math.min(speakSpeed / 10, 4)": "4",
    }
    rule = re.sub(r"\{\{(.*?)}}", lambda script: scripts[script[1]], engine["url"])
    url, options = re.split(r"\s*,\s*(?=\{)", rule, maxsplit=1)
    options, headers = json.loads(options), json.loads(engine["header"])
    assert options["method"] == "POST" and "Content-Type" in headers
    answer = keyed_server.ask(url.removeprefix(keyed_server.url), options["body"].encode(), headers)
    assert re.fullmatch(engine["contentType"], answer.headers["Content-Type"])
    assert soundfile.info(io.BytesIO(answer.body)).duration > 0.5
    [request] = requests
    assert (request.input, request.voice, request.speed) == (AWKWARD, synthesizer.voices[-1], 4)


@pytest.fixture
def spd_say(keyed_server, tmp_path):
    """A private Speech Dispatcher, whose sound player writes to a file."""
    if not all(map(shutil.which, ["speech-dispatcher", "spd-say", "curl"])):
        pytest.skip("Speech Dispatcher and curl are not on the PATH")
    (tmp_path / "modules").mkdir()
    shutil.copy(ROOT / "integrations/kouji-generic.conf", tmp_path / "modules")
    (tmp_path / "speechd.conf").write_text(
        'AudioOutputMethod "alsa"\nAudioALSADevice "null"\nDefaultVolume 100\n'
    )
    (tmp_path / "aplay").write_text(f"#!/bin/sh\ncat > {tmp_path}/heard.wav\n")
    (tmp_path / "aplay").chmod(0o755)
    socket = tmp_path / "socket"
    environment = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "HOME": tmp_path,
        "LANG": "C.UTF-8",
        "KOUJI_URL": keyed_server.url,
        "KOUJI_API_KEY": "secret",
        "SPEECHD_ADDRESS": f"unix_socket:{socket}",
    }

    def say(*arguments):
        subprocess.run(
            ["spd-say", "--wait", "-o", "kouji-generic", *arguments],
            env=environment,
            check=True,
            timeout=30,
        )
        return soundfile.read(tmp_path / "heard.wav")[0]

    command = ["speech-dispatcher", "-s", "-C", tmp_path, "-S", socket, "-L", tmp_path, "-t", "0"]
    with subprocess.Popen(command, env=environment) as process:
        try:
            while not socket.exists():
                assert process.poll() is None
                time.sleep(0.01)
            yield say
        finally:
            process.terminate()


def test_speech_dispatcher_passes_text_and_settings_on_unharmed(spd_say, requests):
    paragraph = "好" + "今天天气很好，" * 20
    assert spd_say(
        "-l", "zh-CN", "-r", "50", "-p", "-50", "-i", "-100", "-y", "nova", AWKWARD
    ).any()
    assert spd_say(paragraph).any()
    assert not any(request.ssml or request.layout for request in requests)
    # Speech Dispatcher itself folds full-width punctuation.
    assert [(r.input, r.voice, r.speed, r.pitch, r.volume) for r in requests] == [
        (normalize("NFKC", AWKWARD), "nova", 2, -6, -30),
        (normalize("NFKC", paragraph), "alloy", 1, 0, 0),
    ]


def test_the_dockerfile_copies_what_exists_and_runs_a_valid_command():
    dockerfile = (ROOT / "Dockerfile").read_text("utf-8")
    for sources in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.M):
        assert all((ROOT / source).exists() for source in shlex.split(sources))
    assert f"python:{(ROOT / '.python-version').read_text().strip()}-" in dockerfile
    _, *arguments = json.loads(re.search(r"^ENTRYPOINT (.*)", dockerfile, re.M)[1])
    app.parse_args(arguments, exit_on_error=False)

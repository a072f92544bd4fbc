import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request

import pytest

from kouji.synthesis import performance

LONG = {"input": "今天天气很好。" * 500, "response_format": "wav"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Origin": "http://[::1]:1"}, 200),
        ({"Host": "rebound.example:1", "Origin": "http://rebound.example:1"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_a_key_only_this_machines_own_pages_are_served(server, headers, status):
    answer = server.speak(headers=headers)
    assert answer.status == status and "Access-Control-Allow-Origin" not in answer.headers


def test_an_allowed_origin_may_call(start_server):
    server = start_server(allowed_origins=("https://app.example",))
    answer = server.speak(headers={"Origin": "https://app.example"})
    assert answer.status == 200
    assert answer.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert server.speak(headers={"Origin": "https://other.example"}).status == 403


def test_a_key_guards_the_api_but_not_health_or_the_page(start_server):
    server = start_server(api_key="secret")
    for authorization in ["", "Bearer", "Bearer secre", "Basic secret", "Bearer s\xe9cret"]:
        answer = server.speak(headers={"Authorization": authorization})
        assert (answer.status, answer.json()["error"]["code"]) == (401, "invalid_api_key")
    assert server.ask("/v1/audio/voices").status == server.ask("/%761/models").status == 401
    assert server.speak(headers={"Authorization": "Bearer secret", "Host": "tts.lan"}).status == 200
    assert server.ask("/health").status == server.ask("/").status == 200


def test_a_large_body_is_refused_without_waiting_for_it(server):
    assert server.ask(body=b"", headers={"Content-Length": str(10**10)}).status == 413
    assert server.ask(body=iter([b" " * 60_000] * 2)).status == 413


@pytest.fixture
def gated_renders(monkeypatch):
    """Counts utterances, and lets only as many be spoken as the gate has been opened for."""
    render, gate, started = performance.render, threading.Semaphore(0), []

    def gated(*arguments):
        started.append(arguments)
        assert gate.acquire(timeout=30)
        return render(*arguments)

    monkeypatch.setattr(performance, "render", gated)
    yield gate, started
    gate.release(1000)


def test_sound_comes_first_then_a_client_that_leaves_frees_its_place(start_server, gated_renders):
    server, (gate, started) = start_server(max_requests=1), gated_renders
    gate.release()
    with server.open(body=LONG) as response:
        assert response.read(10_000).startswith(b"RIFF")
        refused = server.speak()
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert server.ask("/health").status == 200
    gate.release(1000)
    deadline = time.monotonic() + 10
    while server.speak().status == 429:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert len(started) < 20


def test_a_client_that_leaves_stops_work_that_sends_nothing_yet(start_server, gated_renders):
    server, (gate, started) = start_server(max_requests=1), gated_renders
    with server.open(body=LONG | {"response_format": "flac"}):
        pass
    gate.release(1000)
    while server.speak().status == 429 and len(started) < 20:
        time.sleep(0.02)
    assert len(started) < 20


def test_the_command_refuses_unsafe_or_impossible_settings(kouji_command, server, monkeypatch):
    monkeypatch.delenv("KOUJI_API_KEY", raising=False)
    for arguments, cause in [
        (["--host", "0.0.0.0"], "needs an API key"),
        (["--host", ""], "needs an API key"),
        (["--api-key", ""], "not empty"),
        (["--port", server.url.rpartition(":")[2]], "cannot listen"),
        (["--port", "70000"], "cannot listen"),
        (["--allow-origin", "*"], "an origin is like"),
    ]:
        status, _, error = kouji_command("serve", *arguments)
        assert status == 1 and cause in error and error.count("\n") == 1


def test_the_command_serves_with_its_lexicon_until_it_is_stopped(tmp_path):
    (tmp_path / "words.txt").write_bytes("行\thang4\r\n".encode("gbk"))
    command = [sys.executable, "-m", "kouji", "serve", "--port", "0", "--lexicon", "words.txt"]
    environment = os.environ | {"KOUJI_API_KEY": "secret"}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            url = process.stdout.readline().split()[-1].decode()
            assert url.startswith("http://127.0.0.1:")
            request = urllib.request.Request(
                f"{url}/v1/audio/speech",
                '{"input": "行", "stream_format": "sse", "timings": true}'.encode(),
                {"Content-Type": "application/json", "Authorization": "Bearer secret"},
            )
            with urllib.request.urlopen(request, timeout=30) as response:
                assert b'"hang4"' in response.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=20)[1]

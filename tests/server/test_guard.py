import json
import mimetypes
import os
import signal
import subprocess
import sys
import time
import urllib.request

import pytest
from websockets import InvalidStatus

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
        ({"Host": "host.docker.internal:1"}, 200),
        ({"Host": "host.docker.internal.example"}, 403),
        ({"Host": "host.docker.internal:1", "Origin": "https://other.example"}, 403),
    ],
)
def test_without_a_key_only_this_machines_own_pages_are_served(server, headers, status):
    answer = server.speak(headers=headers)
    assert answer.status == status and "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Sec-Fetch-Site": "none"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "host.docker.internal"}, 403),
        ({"Host": "[::ffff:7f00:1]"}, 403),
        ({"Host": "host.docker.internal", "Authorization": "Bearer any"}, 200),
    ],
)
def test_another_sites_link_cannot_speak_but_may_open_the_page(server, headers, status):
    assert server.ask("/v1/audio/speech?input=1", headers=headers).status == status
    assert server.ask("/", headers=headers).status == 200


@pytest.mark.parametrize("path", ["/v1/audio/stream", "/v1/realtime"])
def test_websockets_pass_the_same_guard(server, keyed_server, path):
    for refusing, options, status in [
        (server, {"origin": "https://other.example"}, 403),
        (keyed_server, {}, 401),
        (keyed_server, {"subprotocols": ["realtime", "openai-insecure-api-key.wrong"]}, 401),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)), refusing.connect(path, **options):
            pass
    as_a_browser = ["realtime", "openai-insecure-api-key.secret"]
    with keyed_server.connect(path, subprotocols=as_a_browser) as connection:
        assert connection.subprotocol == "realtime" and "error" not in connection.recv(30)
    with keyed_server.connect(f"{path}?api_key=secret") as connection:
        assert "error" not in connection.recv(30)


def test_the_pages_types_do_not_depend_on_the_machine(server, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # as in many a Windows registry
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    assert server.ask("/page/page.js").headers.get_content_type() == "text/javascript"
    assert server.ask("/page/..%2Fapp.py").status == 404


def test_an_allowed_origin_may_call(start_server):
    server = start_server(allowed_origins=("https://app.example",))
    answer = server.speak(headers={"Origin": "https://app.example"})
    assert answer.status == 200
    assert answer.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert server.speak(headers={"Origin": "https://other.example"}).status == 403


def test_a_key_guards_the_api_but_not_health_or_the_page(keyed_server):
    server = keyed_server
    for authorization in ["", "Bearer", "Bearer secre", "Basic secret", "Bearer s\xe9cret"]:
        answer = server.speak(headers={"Authorization": authorization})
        assert (answer.status, answer.json()["error"]["code"]) == (401, "invalid_api_key")
    assert server.ask("/v1/audio/voices").status == server.ask("/%761/models").status == 401
    assert server.speak(headers={"Authorization": "Bearer secret", "Host": "tts.lan"}).status == 200
    assert server.ask("/health").status == server.ask("/").status == 200


def test_a_large_body_is_refused_without_waiting_for_it(server):
    assert server.ask(body=b"", headers={"Content-Length": str(10**10)}).status == 413
    assert server.ask(body=iter([b" " * 60_000] * 2)).status == 413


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
    with server.send(body=LONG | {"response_format": "flac"}):
        gate.release()
        while len(started) < 2:
            time.sleep(0.01)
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
        (["--port", "0", "--wyoming-port", server.wyoming_port], "cannot listen"),
        (["--max-seconds", "0"], "above 0"),
        (["--allow-origin", "*"], "an origin is like"),
    ]:
        status, _, error = kouji_command("serve", *arguments)
        assert status == 1 and cause in error and error.count("\n") == 1


def test_the_command_serves_with_its_lexicon_until_it_is_stopped(tmp_path):
    (tmp_path / "words.txt").write_bytes("行\thang4\r\n".encode("gbk"))
    command = [sys.executable, "-m", "kouji", "serve", "--port", "0", "--lexicon", "words.txt"]
    command += ["--wyoming-port", "0"]
    environment = os.environ | {"KOUJI_API_KEY": "secret"}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            url = process.stdout.readline().split()[-1].decode()
            assert url.startswith("http://127.0.0.1:")
            assert process.stdout.readline().startswith(b"Wyoming on tcp://127.0.0.1:")
            request = urllib.request.Request(
                f"{url}/v1/reading",
                '{"input": "行，长", "lexicon": {"长": "zhang4"}}'.encode(),
                {"Content-Type": "application/json", "Authorization": "Bearer secret"},
            )
            with urllib.request.urlopen(request, timeout=30) as response:
                tokens = json.load(response)["tokens"]
            assert [token["pinyin"] for token in tokens] == [["hang4"], ["zhang4"]]
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=20)[1]

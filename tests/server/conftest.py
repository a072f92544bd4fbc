import http.client
import json
import threading
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import pytest
from websockets.sync.client import connect

from kouji import Synthesizer
from kouji.server import Settings, create_app
from kouji.server.listening import address_of, http_server, listen, open_port
from kouji.synthesis.graphs import Graphs


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def events(self):
        return [json.loads(line.removeprefix(b"data: ")) for line in self.body.split(b"\n\n")[:-1]]


class Server:
    def __init__(self, url, wyoming_port):
        self.url, self.wyoming_port = url, wyoming_port

    @contextmanager
    def send(self, path="/v1/audio/speech", body=None, headers=None):
        """A connection whose answer is not yet read. Leaving the block hangs up."""
        encoded = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"} | (headers or {})
        address = self.url.removeprefix("http://")
        with closing(http.client.HTTPConnection(address, timeout=30)) as connection:
            connection.request("GET" if body is None else "POST", path, encoded, headers)
            yield connection

    @contextmanager
    def open(self, path="/v1/audio/speech", body=None, headers=None):
        with self.send(path, body, headers) as connection, connection.getresponse() as response:
            yield response

    def connect(self, path, **options):
        return connect(self.url.replace("http", "ws") + path, proxy=None, **options)

    def ask(self, path="/v1/audio/speech", body=None, headers=None):
        with self.open(path, body, headers) as response:
            return Answer(response.status, response.headers, response.read())

    def speak(self, text="你好", headers=None, **fields):
        return self.ask(body={"input": text, "response_format": "wav"} | fields, headers=headers)


@contextmanager
def running(synthesizer, settings):
    with listen("127.0.0.1", 0, settings) as listener, open_port("127.0.0.1", 0) as wyoming:
        server = http_server(create_app(synthesizer, settings, wyoming), settings)
        thread = threading.Thread(target=server.run, args=([listener],))
        url = address_of(listener)
        thread.start()
        try:
            yield Server(url, wyoming.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="package")
def synthesizer():
    return Synthesizer(threads=2)


@pytest.fixture(scope="package")
def server(synthesizer):
    with running(synthesizer, Settings()) as started:
        yield started


@pytest.fixture
def start_server(synthesizer):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(synthesizer, Settings(**settings)))


@pytest.fixture(scope="package")
def keyed_server(synthesizer):
    with running(synthesizer, Settings(api_key="secret")) as started:
        yield started


@pytest.fixture(scope="package")
def strict_server(synthesizer):
    with running(synthesizer, Settings(max_characters=200, max_seconds=5)) as started:
        yield started


@pytest.fixture
def gated_renders(monkeypatch):
    """Counts utterances, and lets only as many be spoken as the gate has been opened for."""
    decode, gate, started = Graphs.decode, threading.Semaphore(0), []

    def gated(*arguments):
        started.append(arguments)
        assert gate.acquire(timeout=30)
        return decode(*arguments)

    monkeypatch.setattr(Graphs, "decode", gated)
    yield gate, started
    gate.release(1000)

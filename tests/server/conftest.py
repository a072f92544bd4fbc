import http.client
import json
import threading
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest

from kouji import Synthesizer
from kouji.server import Settings, create_app
from kouji.server.listening import address_of, http_server, listen


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def events(self):
        return [json.loads(line.removeprefix(b"data: ")) for line in self.body.split(b"\n\n")[:-1]]


class Server:
    def __init__(self, url):
        self.url = url

    @contextmanager
    def open(self, path="/v1/audio/speech", body=None, headers=None):
        """A response whose body is not yet read. Leaving the block hangs up."""
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=30)
        encoded = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"} | (headers or {})
        try:
            connection.request("GET" if body is None else "POST", path, encoded, headers)
            with connection.getresponse() as response:
                yield response
        finally:
            connection.close()

    def ask(self, path="/v1/audio/speech", body=None, headers=None):
        with self.open(path, body, headers) as response:
            return Answer(response.status, response.headers, response.read())

    def speak(self, text="你好", headers=None, **fields):
        return self.ask(body={"input": text, "response_format": "wav"} | fields, headers=headers)


@contextmanager
def running(synthesizer, settings):
    with listen("127.0.0.1", 0, settings) as listener:
        server = http_server(create_app(synthesizer, settings))
        thread = threading.Thread(target=server.run, args=([listener],))
        url = address_of(listener)
        thread.start()
        try:
            yield Server(url)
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

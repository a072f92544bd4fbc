"""Each interface beside `Synthesizer.speak`, then many clients at once. Linux only.

python benchmarks/serving.py [--quick] [--only NAME] [--threads N] [--seconds N]

Audio is raw and at the model's rate, so that no encoder is timed. A client keeps its connection,
and does no more with the audio than receive it.
"""

import argparse
import asyncio
import http.client
import json
import os
import random
import re
import select
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from streaming import PROSE, prose
from websockets.sync.client import connect
from wyoming.event import read_event, write_event
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop

import kouji
from kouji.audio.encoding import FORMATS

SENTENCES = re.findall(".+?[。？！]", PROSE)
FRAGMENT, LONGEST_IN_LOAD = 3, 200  # characters
SPEECH = "/v1/audio/speech"

Client = Callable[[str], object]  # returns once it has all of a text's audio


class Answer(NamedTuple):
    status: int  # 0: the connection broke
    first_byte_seconds: float


class Server(NamedTuple):
    address: str
    wyoming_port: int
    process_id: int

    def speak(self, text: str, format_name: str, hang_up: bool = False) -> Answer:
        body = json.dumps({"input": text, "response_format": format_name, "seed": 0})
        start = time.perf_counter()
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            try:
                connection.request("POST", SPEECH, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                response.read(1)
                waited = time.perf_counter() - start
                while not hang_up and response.read(1 << 20):
                    pass
            except OSError, http.client.HTTPException:
                return Answer(0, time.perf_counter() - start)
        return Answer(response.status, waited)

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self.process_id << 3 | 2)  # as clock_getcpuclockid makes it

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process_id}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 1e6


@contextmanager
def own_server(threads: int) -> Iterator[Server]:
    command = [
        sys.executable,
        *f"-m kouji serve --port 0 --wyoming-port 0 --threads {threads}".split(),
    ]
    environment = {name: value for name, value in os.environ.items() if name != "KOUJI_API_KEY"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().rpartition("/")[2].strip()
            yield Server(address, int(process.stdout.readline().rpartition(":")[2]), process.pid)
        finally:
            process.terminate()


def fragments(text: str) -> Iterator[str]:
    return (text[start : start + FRAGMENT] for start in range(0, len(text), FRAGMENT))


def python_clients(synthesizer: kouji.Synthesizer, stack: ExitStack) -> dict[str, Client]:
    runner = stack.enter_context(asyncio.Runner())

    async def gather(text: str) -> list[kouji.Speech]:
        return [chunk async for chunk in synthesizer.astream(text)]

    return {
        "Python, in fragments": lambda text: list(synthesizer.stream(fragments(text))),
        "Python, astream": lambda text: runner.run(gather(text)),
    }


def http_clients(server: Server, rate: int, stack: ExitStack) -> dict[str, Client]:
    connection = stack.enter_context(closing(http.client.HTTPConnection(server.address)))

    def ask(method: str, text: str, **more: object) -> None:
        fields = {"input": text, "response_format": "pcm", "sample_rate": rate} | more
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()  # The server has closed it for being idle; it opens again.
        if method == "GET":
            connection.request(method, f"{SPEECH}?{urlencode(fields)}")
        else:
            connection.request(method, SPEECH, json.dumps(fields).encode())
        response = connection.getresponse()
        assert response.status == 200
        while response.read1(1 << 20):
            pass

    return {
        "HTTP POST": lambda text: ask("POST", text),
        "HTTP GET": lambda text: ask("GET", text),
        "HTTP events, with timings": lambda text: ask(
            "POST", text, stream_format="sse", timings=True
        ),
    }


def websocket_clients(server: Server, rate: int, stack: ExitStack) -> dict[str, Client]:
    own, realtime = (
        stack.enter_context(connect(f"ws://{server.address}/v1/{path}", proxy=None))
        for path in (f"audio/stream?sample_rate={rate}", "realtime")
    )

    def exchange(connection, messages: list[dict], last: str) -> None:
        for message in messages:
            connection.send(json.dumps(message))
        while last.encode() not in (opening := connection.recv(60, decode=False)[:40]):
            assert b'"error"' not in opening

    def stream(parts: Iterator[str] | list[str]) -> None:
        texts = [{"type": "text", "text": part} for part in parts]
        exchange(own, [*texts, {"type": "flush"}], '"done"')

    def respond(text: str) -> None:
        item = {"type": "message", "content": [{"type": "input_text", "text": text}]}
        create = {"type": "response.create", "response": {"input": [item]}}
        exchange(realtime, [create], '"response.done"')

    session = {"audio": {"output": {"format": {"type": "audio/pcm", "rate": rate}}}}
    exchange(realtime, [{"type": "session.update", "session": session}], "session.updated")
    return {
        "WebSocket": lambda text: stream([text]),
        "WebSocket, in fragments": lambda text: stream(fragments(text)),
        "Realtime": respond,
    }


def wyoming_clients(server: Server, stack: ExitStack) -> dict[str, Client]:
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.wyoming_port)))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    stream = stack.enter_context(connection.makefile("rwb"))

    def exchange(messages: list, last: str) -> None:
        for message in messages:
            write_event(message.event(), stream)
        while (kind := read_event(stream).type) != last:
            assert kind != "error"

    def in_fragments(text: str) -> None:
        chunks = map(SynthesizeChunk, fragments(text))
        exchange([SynthesizeStart(), *chunks, SynthesizeStop()], "synthesize-stopped")

    return {
        "Wyoming": lambda text: exchange([Synthesize(text)], "audio-stop"),
        "Wyoming, in fragments": in_fragments,
    }


def cost(client: Client, text: str, cpu_seconds: Callable[[], float]) -> tuple[float, float]:
    """Seconds by the clock, and of the CPU time of the process that speaks."""
    start, cpu_start = time.perf_counter(), cpu_seconds()
    client(text)
    return time.perf_counter() - start, cpu_seconds() - cpu_start


def compare(server: Server, synthesizer: kouji.Synthesizer, options: argparse.Namespace) -> None:
    """Median ratios. `speak` runs just before each, so that a change of load falls on both."""
    rounds, long = options.rounds, options.characters
    sentences = SENTENCES[: options.sentences]
    inputs = sentences * rounds, [prose(long, 100 * start) for start in range(rounds)]
    length = statistics.median(map(len, sentences))
    print(f"Times `speak` on {synthesizer.threads} threads, by the clock (and by CPU time)")
    print(f"{'':26}{length:5g} characters {long:,} characters")
    with ExitStack() as stack:
        own, rate = python_clients(synthesizer, stack), synthesizer.sample_rate
        served = http_clients(server, rate, stack) | websocket_clients(server, rate, stack)
        for name, client in (own | served | wyoming_clients(server, stack)).items():
            if not re.search(options.only, name):
                continue
            cpu_seconds, cells = time.process_time if name in own else server.cpu_seconds, []
            client(PROSE[:100])
            for texts in inputs:
                ratios = []
                for text in texts:
                    usual = cost(synthesizer.speak, text, time.process_time)
                    spent = cost(client, text, cpu_seconds)
                    ratios.append([this / that for this, that in zip(spent, usual, strict=True)])
                by_clock, by_cpu = map(statistics.median, zip(*ratios, strict=True))
                cells.append(f"{by_clock:.2f} ({by_cpu:.2f})")
            print(f"{name:26}{cells[0]:>16}{cells[1]:>17}", flush=True)
    for text in (prose(20), prose(long)):
        waits = [server.speak(text, "pcm", hang_up=True).first_byte_seconds for _ in range(5)]
        print(f"First byte, {len(text):,} characters: {1000 * statistics.median(waits):.0f} ms")


def load(server: Server, clients: int, seconds: float) -> None:
    """Every format and many lengths. One request in ten hangs up after its first byte."""
    deadline = time.perf_counter() + seconds

    def client(seed: int) -> list[Answer]:
        draw, answers = random.Random(seed), []
        while time.perf_counter() < deadline:
            text = prose(draw.randint(5, LONGEST_IN_LOAD), draw.randrange(len(PROSE)))
            answers.append(server.speak(text, draw.choice(list(FORMATS)), draw.random() < 0.1))
        return answers

    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(client, range(clients))
        memory = []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{server.megabytes():.0f}")
        answers = [answer for of_one_client in running for answer in of_one_client]
    waits = statistics.quantiles([answer.first_byte_seconds for answer in answers], n=20)
    statuses = Counter(answer.status or "broken" for answer in answers)
    print(f"{clients} clients for {seconds:g} s, answers by status: {dict(statuses)}")
    print(f"First byte: {waits[9]:.2f} s at the median, {waits[18]:.2f} s at the 95th percentile")
    print(f"Memory after each sixth of the time: {', '.join(memory)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="shorter texts and fewer rounds")
    parser.add_argument("--sentences", type=int, help="how many short inputs; the default is 40")
    parser.add_argument("--only", default="", help="a pattern for the interfaces' names")
    parser.add_argument("--characters", type=int, default=4000, help="in the long input")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, help="the default is all cores")
    parser.add_argument("--seconds", type=float, default=60, help="of load; 0 leaves it out")
    parser.add_argument("--clients", type=int, default=32)
    if parser.parse_args().quick:
        parser.set_defaults(sentences=11, characters=600, rounds=1, seconds=6)
    options = parser.parse_args()
    synthesizer = kouji.Synthesizer(threads=options.threads)
    with own_server(synthesizer.threads) as server:
        compare(server, synthesizer, options)
        if options.seconds:
            load(server, options.clients, options.seconds)


if __name__ == "__main__":
    main()

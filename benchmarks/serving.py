"""`kouji serve` on loopback: WAV throughput beside Python's, then many clients at once. Linux only.

python benchmarks/serving.py [--seconds N] [--clients N] [--characters N]
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from streaming import PROSE, Cost, prose, python_cost

import kouji
from kouji.audio import ANALYSIS_RATE
from kouji.audio.encoding import FORMATS

ROUNDS = 3
LONGEST_IN_LOAD = 200  # characters


class Answer(NamedTuple):
    status: int  # 0: the connection broke
    first_byte_seconds: float
    size: int  # bytes


class Server(NamedTuple):
    address: str
    process_id: int

    def speak(self, text: str, format_name: str, hang_up: bool = False) -> Answer:
        body = json.dumps({"input": text, "response_format": format_name, "seed": 0})
        start = time.perf_counter()
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            try:
                headers = {"Content-Type": "application/json"}
                connection.request("POST", "/v1/audio/speech", body, headers)
                response = connection.getresponse()
                size, waited = len(response.read(1)), time.perf_counter() - start
                while not hang_up and (block := response.read(1 << 20)):
                    size += len(block)
            except OSError, http.client.HTTPException:
                return Answer(0, time.perf_counter() - start, 0)
        return Answer(response.status, waited, size)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process_id}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process_id}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 1e6


@contextmanager
def own_server() -> Iterator[Server]:
    command = [sys.executable, "-m", "kouji", "serve", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "KOUJI_API_KEY"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield Server(process.stdout.readline().rpartition("/")[2].strip(), process.pid)
        finally:
            process.terminate()


def http_cost(server: Server, text: str) -> Cost:
    start, cpu_start = time.perf_counter(), server.cpu_seconds()
    audio_seconds = server.speak(text, "wav").size / 2 / ANALYSIS_RATE
    return Cost(audio_seconds, time.perf_counter() - start, server.cpu_seconds() - cpu_start)


def compare_with_python(server: Server, text: str) -> None:
    synthesizer = kouji.Synthesizer()
    python_cost(synthesizer, PROSE), http_cost(server, PROSE)
    # Alternating, so that a change in the machine's load falls on both.
    rounds = [(python_cost(synthesizer, text), http_cost(server, text)) for _ in range(ROUNDS)]
    own, served = (
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    )
    print(f"{len(text):,} characters on {synthesizer.threads} threads")
    print(f"Python {own}\nHTTP   {served}\nHTTP against Python: {served.share_of(own)}")
    for sample in (prose(20), text):
        waits = [server.speak(sample, "wav", hang_up=True).first_byte_seconds for _ in range(5)]
        print(f"First byte, {len(sample):,} characters: {1000 * statistics.median(waits):.0f} ms")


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
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--characters", type=int, default=4096, help="for throughput; at most 4096")
    options = parser.parse_args()
    with own_server() as server:
        compare_with_python(server, prose(options.characters))
        load(server, options.clients, options.seconds)


if __name__ == "__main__":
    main()

"""The time to the first chunk; and speed and memory on long text, in Python and by the command.

python benchmarks/streaming.py [--characters N] [--threads N]
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import soundfile

import kouji

PROSE = "".join(Path(__file__).with_name("sentences.txt").read_text("utf-8").split())
FIRST_CHUNK_ROUNDS = 15


class Cost(NamedTuple):
    audio_seconds: float
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        by_clock, by_cpu = (self.audio_seconds / spent for spent in self[1:])
        return f"{by_clock:6.0f} times real time ({by_cpu:4.0f} per CPU second)"

    def share_of(self, other: Cost) -> str:
        """This throughput as a share of `other`'s."""
        work = self.audio_seconds / other.audio_seconds
        by_clock, by_cpu = other.seconds / self.seconds, other.cpu_seconds / self.cpu_seconds
        return f"{work * by_clock:.0%} ({work * by_cpu:.0%} by CPU time)"


def prose(characters: int, start: int = 0) -> str:
    return (PROSE * (characters // len(PROSE) + 2))[start : start + characters]


def python_cost(synthesizer: kouji.Synthesizer, text: str) -> Cost:
    start, cpu_start = time.perf_counter(), time.process_time()
    audio_seconds = sum(chunk.seconds for chunk in synthesizer.stream(text, seed=0))
    return Cost(audio_seconds, time.perf_counter() - start, time.process_time() - cpu_start)


def command_cost(text: str, threads: int | None) -> tuple[Cost, float]:
    """From process start, to a WAV file with subtitles. Also its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text(text, "utf-8")
        arguments = "-m kouji say --file a.txt -o a.wav --subtitles a.srt --seed 0"
        arguments += f" --threads {threads}" if threads else ""
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments.split()], cwd=folder)
        *_, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        audio_seconds = soundfile.info(Path(folder, "a.wav")).duration
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(audio_seconds, seconds, usage.ru_utime + usage.ru_stime), megabytes


def first_chunks(synthesizer: kouji.Synthesizer) -> None:
    starts = [0, *(end.end() for end in re.finditer("[。？！]", PROSE))][:FIRST_CHUNK_ROUNDS]
    kinds = {
        "one sentence": lambda start: re.split("(?<=[。？！])", PROSE[start:])[0],
        "1,000,000 characters": lambda start: prose(1_000_000, start),
        "the same, unpunctuated": lambda start: re.sub(r"\W", "", prose(1000, start)) * 1000,
    }
    for name, text_from in kinds.items():
        milliseconds = []
        for text in map(text_from, starts):
            begun = time.process_time()
            next(synthesizer.stream(text))
            milliseconds.append(1000 * (time.process_time() - begun))
        median, worst = statistics.median(milliseconds), max(milliseconds)
        print(f"First chunk, {name:22} {median:5.1f} ms of CPU at the median, {worst:.1f} at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=100_000, help="in the longer text")
    parser.add_argument("--threads", type=int, help="the default is all cores")
    options = parser.parse_args()
    texts = prose(options.characters // 10), prose(options.characters)
    # Before a model is loaded here, because Linux counts a parent's memory against its child.
    commands = [command_cost(text, options.threads) for text in texts]
    synthesizer = kouji.Synthesizer(threads=options.threads)
    python_cost(synthesizer, PROSE)
    first_chunks(synthesizer)
    in_python = [python_cost(synthesizer, text) for text in texts]
    print(f"Threads: {synthesizer.threads}")
    for text, own, (command, megabytes) in zip(texts, in_python, commands, strict=True):
        print(f"{len(text):7,} characters, Python  {own}")
        print(f"{len(text):7,} characters, command {command}, {megabytes:.0f} MB at most")
    print(f"Longer against shorter: speed {in_python[1].share_of(in_python[0])}", end=", ")
    print(f"memory {commands[1][1] / commands[0][1]:.2f} times")
    print(f"Command against Python, on the longer: {commands[1][0].share_of(in_python[1])}")


if __name__ == "__main__":
    main()

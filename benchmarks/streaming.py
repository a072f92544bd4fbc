"""The time to the first sound, the cost of each interface, and speed and memory on long text.

python benchmarks/streaming.py [--quick] [--characters N] [--threads N]
"""

import argparse
import asyncio
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

import kouji

PROSE = "".join(Path(__file__).with_name("sentences.txt").read_text("utf-8").split())
FIRST_CHUNK_ROUNDS = 15
TOKEN = 2  # characters, about what a chat model sends at a time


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


def command_cost(text: str, threads: int | None, piped: bool = False) -> tuple[Cost, float]:
    """From process start, to a WAV file with subtitles. Also its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text(text, "utf-8")
        arguments = "-m kouji say -o a.wav --subtitles a.srt --seed 0" + (
            "" if piped else " --file a.txt"
        )
        arguments += f" --threads {threads}" if threads else ""
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments.split()], cwd=folder, stdin=subprocess.PIPE
        )
        with process.stdin as pipe:
            pipe.write(text.encode() if piped else b"")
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
        report_first(name, milliseconds)


def report_first(name: str, milliseconds: list[float]) -> None:
    median, worst = statistics.median(milliseconds), max(milliseconds)
    print(f"First chunk, {name:22} {median:5.1f} ms of CPU at the median, {worst:.1f} at most")


def tokens(text: str) -> Iterator[str]:
    return (text[start : start + TOKEN] for start in range(0, len(text), TOKEN))


def first_live_sounds(synthesizer: kouji.Synthesizer) -> None:
    """From the token that ends a text's first clause to its sound."""
    clauses = [clause + "，" for clause in re.findall(r"(?<=[。？！])\w+", PROSE)]
    for name, form in {"plain": "{}", "Markdown": "## **注意**[这里](a.md){}"}.items():
        milliseconds = []
        for clause in clauses[:FIRST_CHUNK_ROUNDS]:
            live, (*earlier, last) = synthesizer.live(), tokens(form.format(clause))
            for token in earlier:
                live.feed(token)
                list(live.ready())
            begun = time.process_time()
            live.feed(last)
            next(live.ready())
            milliseconds.append(1000 * (time.process_time() - begun))
        report_first(f"live, {name}", milliseconds)


def interfaces(synthesizer: kouji.Synthesizer, loop: asyncio.Runner) -> dict[str, Callable]:
    """Ways to speak a text. All but the first take it a token at a time."""

    def fed(text: str) -> list[kouji.Speech]:
        live = synthesizer.live(seed=0)
        for token in tokens(text):
            live.feed(token)
        live.close()
        return list(live)

    async def arriving(text: str) -> AsyncIterator[str]:
        for token in tokens(text):
            yield token

    async def awaited(text: str) -> list[kouji.Speech]:
        return [chunk async for chunk in synthesizer.astream(arriving(text), seed=0)]

    return {
        "speak": lambda text: synthesizer.speak(text, seed=0),
        "live": fed,
        "stream": lambda text: list(synthesizer.stream(tokens(text), seed=0)),
        "astream": lambda text: loop.run(awaited(text)),
    }


def interface_costs(synthesizer: kouji.Synthesizer, quick: bool) -> None:
    """Each round runs every interface in turn, so that a busy spell falls on all alike."""
    characters = 300 if quick else 1000
    inputs = {
        "a sentence": ("今天天气很好，我们一起去公园散步吧。", 15 if quick else 41),
        f"{characters:,} characters": (prose(characters), 3 if quick else 5),
    }
    with asyncio.Runner() as loop:
        ways = interfaces(synthesizer, loop)
        for size, (text, rounds) in inputs.items():
            spent: dict[str, list[tuple[float, float]]] = {name: [] for name in ways}
            for _ in range(rounds):
                for name, way in ways.items():
                    start, cpu_start = time.perf_counter(), time.process_time()
                    way(text)
                    spent[name].append(
                        (time.process_time() - cpu_start, time.perf_counter() - start)
                    )
            whole = np.array(spent.pop("speak"))
            for name, times in spent.items():
                by_cpu, by_clock = np.median(times / whole, axis=0)
                print(
                    f"{name:8} on {size:16} {by_cpu:.2f} times speak's CPU, {by_clock:.2f} its time"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="shorter texts and fewer rounds")
    parser.add_argument("--characters", type=int, help="in the longer text")
    parser.add_argument("--threads", type=int, help="the default is all cores")
    options = parser.parse_args()
    characters = options.characters or (4000 if options.quick else 100_000)
    texts = prose(characters // 10), prose(characters)
    # Before a model is loaded here, because Linux counts a parent's memory against its child.
    commands = [command_cost(text, options.threads) for text in texts]
    piped, piped_megabytes = command_cost(texts[1], options.threads, piped=True)
    synthesizer = kouji.Synthesizer(threads=options.threads)
    python_cost(synthesizer, PROSE)
    first_chunks(synthesizer)
    first_live_sounds(synthesizer)
    interface_costs(synthesizer, options.quick)
    in_python = [python_cost(synthesizer, text) for text in texts]
    print(f"Threads: {synthesizer.threads}")
    for text, own, (command, megabytes) in zip(texts, in_python, commands, strict=True):
        print(f"{len(text):7,} characters, Python  {own}")
        print(f"{len(text):7,} characters, command {command}, {megabytes:.0f} MB at most")
    print(f"Longer against shorter: speed {in_python[1].share_of(in_python[0])}", end=", ")
    print(f"memory {commands[1][1] / commands[0][1]:.2f} times")
    print(f"Command against Python, on the longer: {commands[1][0].share_of(in_python[1])}")
    print(f"From a pipe against a file: {piped.share_of(commands[1][0])}, {piped_megabytes:.0f} MB")


if __name__ == "__main__":
    main()

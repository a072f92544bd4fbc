"""Time and peak memory of `kouji book` on a novel of a million characters, beside `stream` alone.

    python benchmarks/books.py [--quick] [--characters 10000 100000 1000000] [--output book.m4b]

The novel is sentences.txt, shuffled into chapters of 3,000 characters. A million characters take
about 5 GB of temporary disk. It needs Linux or macOS, for each process's peak memory.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

SENTENCES = Path(__file__).with_name("sentences.txt").read_text("utf-8").split()
CHAPTER = 3000  # characters
STREAM_ALONE = """
import sys, kouji
for _ in kouji.Synthesizer().stream(open(sys.argv[1], encoding="utf-8").read(), seed=0): pass
"""


def novel(characters: int) -> str:
    shuffle, text, chapters = random.Random(0), "", 0
    while len(text) < characters:
        if len(text) >= chapters * CHAPTER:
            chapters += 1
            text += f"第{chapters}章 故事\n"
        text += "　　" + "".join(shuffle.sample(SENTENCES, 4)) + "\n"
    return text


def measure(*arguments: str | Path) -> tuple[float, float, float]:
    """Seconds on the clock and on the CPU, and peak megabytes, of one Python process."""
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def hours(output: Path) -> float:
    def microseconds(file: Path) -> int:
        with av.open(file) as container:
            return container.duration or 0

    return sum(map(microseconds, output.glob("0*") if output.is_dir() else [output])) / 3.6e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--output", default="book.m4b", help="an .m4b's name, or a folder's")
    parser.add_argument("--compare-up-to", type=int, default=100_000, metavar="CHARACTERS")
    parser.add_argument("--quick", action="store_true", help="two short novels")
    if parser.parse_args().quick:
        parser.set_defaults(characters=[2000, 10_000], compare_up_to=2000)
    options = parser.parse_args()
    print(
        "| Characters | Hours of speech | Seconds | CPU seconds | Peak MB | `stream` alone, CPU s |"
    )
    print("|---|---|---|---|---|---|")
    for characters in options.characters:
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "novel.txt"), Path(folder, options.output)
            source.write_text(novel(characters), "utf-8")
            clock, cpu, peak = measure("-m", "kouji", "book", source, "-o", output)
            compared = characters <= options.compare_up_to
            alone = f"{measure('-c', STREAM_ALONE, source)[1]:.0f}" if compared else ""
            figures = f"{hours(output):.1f} | {clock:.0f} | {cpu:.0f} | {peak:.0f} | {alone}"
            print(f"| {characters:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

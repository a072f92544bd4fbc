"""Scans as text: a table for people, and TSV or JSON for programs."""

import csv
import sys
from collections.abc import Iterable

import msgspec
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kouji.detection.detector import Detector
from kouji.detection.scanning import Failure, Scan, Window


def meaning(detector: Detector) -> str:
    """What this detector's scores do and do not say."""
    threshold = (
        "has no threshold of its own"
        if detector.threshold is None
        else f"takes scores above {detector.threshold:.4g} for genuine"
    )
    sentences = [
        f"Higher is more like the genuine speech that {detector.name} knows; it {threshold}.",
        "A score is neither a probability nor proof.",
        detector.caveat,
        "Measure its errors on speech like yours with `kouji audit`.",
    ]
    return " ".join(filter(None, sentences))


def _place(stretch: Window) -> str:
    start, end = (f"{int(s) // 60}:{int(s) % 60:02}" for s in (stretch.start, stretch.end + 0.5))
    return f"{start} to {end}" + (f" of channel {stretch.channel}" if stretch.channel else "")


def reading(scan: Scan, threshold: float | None) -> str:
    """Where a recording stands, in words that claim no more than the scores do."""
    if threshold is None:
        return ""
    if not scan.suspect:
        return "above threshold"
    first, *others = scan.suspect
    is_whole = (first.start, first.end) == (scan.windows[0].start, scan.windows[-1].end)
    if is_whole and not others and not first.channel:
        return "below threshold"
    return f"below threshold at {', '.join(map(_place, scan.suspect))}"


def print_table(detector: Detector, results: Iterable[Scan | Failure]) -> None:
    numbers = (Column(name, justify="right") for name in ("seconds", "score", "lowest part"))
    table = Table(Column("file", overflow="fold"), *numbers, "", box=None, pad_edge=False)
    for scan in results:
        if isinstance(scan, Scan):
            lowest = f"{scan.lowest.score:.2f} at {scan.lowest.start:.0f} s"
            table.add_row(
                Text(scan.file),
                f"{scan.seconds:.1f}",
                f"{scan.score:.2f}",
                lowest if len(scan.windows) > 1 else "",
                reading(scan, detector.threshold),
            )
    if table.row_count:
        # Outside a terminal, nothing is gained by folding long names.
        Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def print_tsv(detector: Detector, results: Iterable[Scan | Failure]) -> None:
    """One line per file as soon as it is scored. `read_scores` reads this back."""
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerow(["file", "seconds", "score", "lowest_score", "lowest_start", "reading"])
    for scan in results:
        if isinstance(scan, Scan):
            # The same path, but one that no spreadsheet takes for a formula.
            file = f"./{scan.file}" if scan.file.lstrip().startswith(tuple("=+-@")) else scan.file
            numbers = (scan.seconds, scan.score, scan.lowest.score, scan.lowest.start)
            writer.writerow(
                [file, *map("{:.8g}".format, numbers), reading(scan, detector.threshold)]
            )
            sys.stdout.flush()


def print_json(detector: Detector, results: Iterable[Scan | Failure]) -> None:
    results = list(results)
    document = {
        "detector": detector.name,
        "threshold": detector.threshold,
        "meaning": meaning(detector),
        "files": [result for result in results if isinstance(result, Scan)],
        "failures": [result for result in results if isinstance(result, Failure)],
    }
    print(msgspec.json.format(msgspec.json.encode(document).decode(), indent=1))

"""Build the bundled detector with `kouji harden`, and print the figures of its card.

It makes the fakes, trains a new network on those of the vocoders and of --stages, and hardens that
again with those of --later added. What is already in the work folder is not made again.

    python scripts/build_detector.py ../shared runs/data --stages RUN... --later RUN...

docs/detector-card.md has the whole command.
"""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path

import vocoders
from detector_card import print_card
from detector_fakes import (
    CALIBRATION_SPEAKERS,
    VALIDATION_SPEAKERS,
    Forger,
    write_fakes,
    write_genuine,
)
from msgspec.structs import replace

from kouji import cli
from kouji.detection.loading import BUNDLED_DETECTOR, BUNDLED_FOLDER
from kouji.detection.stored import DESCRIPTION, WEIGHTS, read_stored
from kouji.files import atomic, write_record

VOCODED = {vocoders.griffin_lim: 400, vocoders.lpc: 250, vocoders.psola: 200}  # clips
SPOKEN, RESYNTHESISED = 300, 300  # clips from each run
CAVEAT = (
    "This detector was trained on read Mandarin, against Kouji's own voices and classic vocoders. "
    "It accepts many fakes from other generators, so a high score does not show that speech is "
    "genuine."
)


def fakes_of_runs(forger: Forger, runs: list[Path], folder: Path) -> list[Path]:
    kinds = {
        "spoken": (forger.spoken, SPOKEN),
        "resynthesised": (forger.resynthesised, RESYNTHESISED),
    }
    return [
        write_fakes(folder / f"{run.name}-{kind}", partial(make, run, count))
        for run in runs
        for kind, (make, count) in kinds.items()
    ]


def harden(output: Path, start: object, steps: int, genuine: Path, fakes: list[Path]) -> None:
    arguments = [
        *("harden", "-o", output, "--detector", start, "--steps", steps, "--sweep-clips", 100),
        # Half the usual share, since speech from other corpora will be rejected more often.
        *("--max-rejected", 0.01),
        *("--real", genuine, "--fake", *fakes),
        *("--calibration-speakers", *CALIBRATION_SPEAKERS, "--test-speakers", *VALIDATION_SPEAKERS),
    ]
    if status := cli.main(list(map(str, arguments))):
        sys.exit(status)


def bundle(hardened: Path) -> None:
    description = replace(read_stored(hardened).description, name=BUNDLED_DETECTOR, caveat=CAVEAT)
    with atomic(BUNDLED_FOLDER) as folder:
        folder.mkdir()
        shutil.copyfile(hardened / WEIGHTS, folder / WEIGHTS)
        write_record(folder / DESCRIPTION, description)


def build(options: argparse.Namespace) -> None:
    work = options.work
    genuine = write_genuine(options.shared / "corpus", work / "genuine")
    forger = Forger(options.data, genuine)
    fakes = [
        write_fakes(work / "fakes" / vocoder.__name__, partial(forger.copied, vocoder, count))
        for vocoder, count in VOCODED.items()
    ]
    fakes += [
        write_fakes(work / "fakes" / run.name, partial(forger.resynthesised, run, RESYNTHESISED))
        for run in options.decoders
    ]
    fakes += fakes_of_runs(forger, options.stages, work / "fakes")
    harden(work / "first", "new", options.steps[0], genuine, fakes)
    if options.later:
        fakes += fakes_of_runs(forger, options.later, work / "fakes")
        harden(work / "second", work / "first", options.steps[1], genuine, fakes)
    bundle(work / ("second" if options.later else "first"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path, help="the folder that holds corpus/ and detectors/")
    parser.add_argument("data", type=Path, help="corpus/train.tsv after `kouji prepare`")
    parser.add_argument("--stages", type=Path, nargs="+", help="runs; without them, only measure")
    parser.add_argument(
        "--decoders", type=Path, nargs="+", default=[], help="runs that only resynthesise"
    )
    parser.add_argument("--later", type=Path, nargs="+", default=[], help="runs for a second round")
    parser.add_argument(
        "--unseen", type=Path, nargs="+", default=[], help="runs for the card alone"
    )
    parser.add_argument("--steps", type=int, nargs=2, default=[5000, 3000], help="of each round")
    parser.add_argument("--work", type=Path, default=Path("runs/detector"))
    parser.add_argument("--no-card", action="store_true", help="leave the test speakers unheard")
    options = parser.parse_args()
    if options.stages:
        build(options)
    if not options.no_card:
        print_card(options.shared, options.unseen)


if __name__ == "__main__":
    main()

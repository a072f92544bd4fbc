"""Train the bundled detector on what gather.py has stored. A finished round is not run again."""

import argparse
import logging
from pathlib import Path

from msgspec.structs import replace
from rounds import first_round, hardened

from kouji.detection.loading import BUNDLED_DETECTOR, BUNDLED_FOLDER
from kouji.detection.stored import read_stored
from kouji.hardening import Settings

CAVEAT = (
    "This detector was trained on read speech, against ten families of synthesisers and vocoders. "
    "It accepts some fakes from other generators, so a high score does not show that speech is "
    "genuine."
)


def bundle(folder: Path) -> None:
    stored = read_stored(folder)
    description = replace(stored.description, name=BUNDLED_DETECTOR, caveat=CAVEAT)
    stored._replace(description=description).write(BUNDLED_FOLDER)


def build(work: Path) -> None:
    bundle(hardened(work, "second", first_round(work), Settings(steps=1500, rate=2e-3, seed=1)))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    build(parser.parse_args().work)

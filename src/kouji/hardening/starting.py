"""The network that hardening starts from, and the settings that suit it."""

from typing import NamedTuple

import torch
from msgspec.structs import replace
from torch import nn

from kouji.detection import Detector, load_detector
from kouji.detection.loading import BUNDLED_DETECTOR, stored_folder
from kouji.detection.networks import ARCHITECTURES, SPECTRAL, load_network
from kouji.detection.published import PUBLISHED
from kouji.detection.stored import read_stored
from kouji.errors import OptionError
from kouji.files import PathLike
from kouji.hardening.settings import Settings

NEW = "new"  # Our own architecture, with random weights.


class Start(NamedTuple):
    architecture: str
    network: nn.Module
    detector: Detector | None  # As it scores before hardening. Random weights have none.

    def complete(self, settings: Settings) -> Settings:
        """`settings` with every choice made."""
        # A clip costs the published networks a hundred times the time and the memory.
        batch_clips, rate = (32, 1e-3) if self.architecture == SPECTRAL else (8, 3e-4)
        return replace(
            settings,
            batch_clips=settings.batch_clips or batch_clips,
            rate=settings.rate or (rate if self.detector else 4e-3),
        )


def find_start(name: PathLike, weights: PathLike | None, seed: int) -> Start:
    text = str(name).lower()
    if text == NEW and weights is None:
        torch.manual_seed(seed)
        return Start(SPECTRAL, ARCHITECTURES[SPECTRAL](), None)
    if text in PUBLISHED:
        return Start(text, load_network(text, weights), load_detector(text, weights))
    if weights is not None:
        raise OptionError("weights are for the published detectors; name one with --detector")
    if folder := stored_folder(name):
        stored = read_stored(folder)
        return Start(stored.description.architecture, stored.network, stored.detector())
    raise OptionError(
        f"cannot harden {str(name)!r}; choose from {BUNDLED_DETECTOR}, {', '.join(PUBLISHED)}, "
        f"{NEW}, or give a folder made by `kouji harden`"
    )

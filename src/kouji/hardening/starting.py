"""The network that hardening starts from, and the settings that suit it."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import torch
from msgspec.structs import replace
from torch import nn

from kouji.detection import Detector, load_detector
from kouji.detection.loading import BUNDLED, NAMES, stored_folder
from kouji.detection.networks import PUBLISHED_NETWORKS, input_samples, load_network
from kouji.detection.published import PUBLISHED
from kouji.detection.stored import read_stored
from kouji.errors import OptionError
from kouji.files import PathLike
from kouji.hardening.history import SPLIT, Fate, read_history
from kouji.hardening.settings import Settings
from kouji.models.detectors import HarmonicConfig, NetworkConfig

logger = logging.getLogger(__name__)

NEW = "new"  # Our own harmonic network, with random weights.
NEW_NETWORK = HarmonicConfig(harmonics=32, width=48)


class Start(NamedTuple):
    config: NetworkConfig
    network: nn.Module
    detector: Detector | None  # As it scores before hardening. Random weights have none.
    history: Sequence[Fate] = ()

    def complete(self, settings: Settings) -> Settings:
        """`settings` with every choice made."""
        # A clip costs the published networks a hundred times the time and the memory.
        batch_clips, rate = (8, 3e-4) if input_samples(self.network) else (32, 1e-3)
        return replace(
            settings,
            batch_clips=settings.batch_clips or batch_clips,
            rate=settings.rate or (rate if self.detector else 4e-3),
        )


def find_start(name: PathLike, weights: PathLike | None, seed: int, new: NetworkConfig) -> Start:
    text = str(name).lower()
    if text == NEW and weights is None:
        torch.manual_seed(seed)
        return Start(new, new.build(), None)
    if text in PUBLISHED:
        network = load_network(text, weights)
        return Start(PUBLISHED_NETWORKS[text], network, load_detector(text, weights))
    if weights is not None:
        raise OptionError("weights are for the published detectors; name one with --detector")
    if folder := stored_folder(name):
        stored = read_stored(folder)
        history = read_history(folder)
        if not history and folder not in BUNDLED.values():
            logger.warning(
                "%s has no %s to say what it has heard, so the test may hold its training speakers",
                *(folder, SPLIT),
            )
        return Start(stored.description.network, stored.network, stored.detector(), history)
    raise OptionError(
        f"cannot harden {str(name)!r}; choose from {NAMES}, "
        f"{NEW}, or give a folder made by `kouji harden`"
    )

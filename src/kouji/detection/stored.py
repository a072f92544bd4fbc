"""A hardened detector: what `kouji harden` writes and `load_detector` reads.

detector.json        the network's settings, the calibration and the threshold
weights.safetensors  the network's tensors, with a checksum
"""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from kouji import migrations
from kouji.detection.detector import Detector, Hearing
from kouji.detection.networks import network_detector
from kouji.errors import FileError
from kouji.files import Record, read_record, write_record
from kouji.models.detectors import FAKE, GENUINE, NetworkConfig
from kouji.training.run_folder import load_tensors, save_tensors

FORMAT_VERSION = 2
DESCRIPTION, WEIGHTS = "detector.json", "weights.safetensors"


class Calibration(Record, frozen=True):
    """A straight line from the difference of the two logits to a log-likelihood ratio."""

    scale: float = 1.0
    offset: float = 0.0
    threshold: float = 0.0  # On the calibrated scale.

    def __post_init__(self) -> None:
        if not 0 < self.scale < math.inf:
            raise ValueError("the scale must be more than 0")

    def score(self, logits: Tensor) -> Tensor:
        """Logits [clips, 2] to scores [clips]."""
        return self.scale * (logits[:, GENUINE] - logits[:, FAKE]) + self.offset


class DetectorDescription(Record, frozen=True):
    format_version: int
    name: str
    network: NetworkConfig
    hears: Hearing
    calibration: Calibration
    caveat: str  # Printed with its scores.


class StoredDetector(NamedTuple):
    description: DetectorDescription
    network: nn.Module

    def detector(self) -> Detector:
        calibration = self.description.calibration
        plain = network_detector(self.network, self.description.name, calibration.score)
        return replace(
            plain,
            threshold=calibration.threshold,
            fingerprint=f"{plain.fingerprint} {calibration.scale} {calibration.offset}",
            caveat=self.description.caveat,
            hears=self.description.hears,
            calibrated=True,
        )

    def write(self, folder: Path) -> None:
        # The description comes last, so a folder that has one is whole.
        save_tensors(folder / WEIGHTS, self.network.state_dict())
        write_record(folder / DESCRIPTION, self.description)


def read_stored(folder: Path) -> StoredDetector:
    if not (folder / DESCRIPTION).exists():
        raise FileError(f"{folder} holds no finished detector; make one with `kouji harden`")
    description = read_record(
        folder / DESCRIPTION, DetectorDescription, FORMAT_VERSION, migrations.DETECTOR
    )
    network = description.network.build()
    try:
        network.load_state_dict(load_tensors(folder / WEIGHTS))
    except RuntimeError as error:
        raise FileError(
            f"the tensors in {folder / WEIGHTS} do not fit the network in {DESCRIPTION}"
        ) from error
    return StoredDetector(description, network.eval())

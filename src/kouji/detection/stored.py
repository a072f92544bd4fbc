"""A hardened detector: what `kouji harden` writes and `load_detector` reads.

detector.json        the architecture, the calibration and the threshold
weights.safetensors  the network's tensors, with a checksum
"""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from kouji.detection.detector import Detector
from kouji.detection.networks import ARCHITECTURES, network_detector
from kouji.errors import FileError
from kouji.files import Record, read_record, write_record
from kouji.models.detectors import FAKE, GENUINE
from kouji.training.run_folder import load_tensors, save_tensors

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS = "detector.json", "weights.safetensors"


class Calibration(Record, frozen=True):
    """A straight line from the difference of the two logits to a log-likelihood ratio."""

    scale: float = 1.0
    offset: float = 0.0
    threshold: float = 0.0  # On the calibrated scale.

    def __post_init__(self) -> None:
        if not 0 < self.scale < math.inf:
            raise ValueError("the scale must be more than 0")

    def score(self, logits: Tensor) -> float:
        return self.scale * float(logits[GENUINE] - logits[FAKE]) + self.offset


class DetectorDescription(Record, frozen=True):
    format_version: int
    name: str
    architecture: str  # A key of ARCHITECTURES.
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
        )

    def write(self, folder: Path) -> None:
        # The description comes last, so a folder that has one is whole.
        save_tensors(folder / WEIGHTS, self.network.state_dict())
        write_record(folder / DESCRIPTION, self.description)


def read_stored(folder: Path) -> StoredDetector:
    if not (folder / DESCRIPTION).exists():
        raise FileError(f"{folder} holds no finished detector; make one with `kouji harden`")
    description = read_record(folder / DESCRIPTION, DetectorDescription, FORMAT_VERSION)
    if description.architecture not in ARCHITECTURES:
        raise FileError(
            f"{folder} has the unknown architecture {description.architecture!r}; upgrade Kouji"
        )
    network = ARCHITECTURES[description.architecture]()
    try:
        network.load_state_dict(load_tensors(folder / WEIGHTS))
    except RuntimeError as error:
        raise FileError(
            f"the tensors in {folder / WEIGHTS} do not fit {description.architecture}"
        ) from error
    return StoredDetector(description, network.eval())

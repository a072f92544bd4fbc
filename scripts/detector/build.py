"""Train the bundled detectors on what gather.py has stored. A finished round is not run again."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

import distilling
import numpy as np
import torch
from msgspec.structs import replace
from rounds import clips_for, has_speech, phase_network, unheard
from sources import spread
from torch import nn

from kouji.detection import Clip, load_detector
from kouji.detection.loading import BUNDLED, BUNDLED_DETECTOR
from kouji.detection.networks import network_detector
from kouji.detection.stored import FORMAT_VERSION, Calibration, DetectorDescription, StoredDetector
from kouji.evaluation.audit import audit_detector, write_report
from kouji.hardening.calibration import calibrate, calibration_scores
from kouji.models.detectors import Ensemble, EnsembleConfig
from kouji.training.hardware import tune_process

MAX_REJECTED = 0.015  # Over all conditions, to leave room for the worst codec.
# Beside the phase network's. Fitted to the families in training it would be 0, but the partner is
# there for the others.
PARTNERS_SAY = 0.5
CAVEAT = (
    "This detector was trained on read speech, against eleven families of synthesisers and "
    "vocoders. It accepts some fakes from other generators, so a high score does not show that "
    "speech is genuine."
)


def _scaled(network: nn.Module, clips: Sequence[Clip], say: float = 1) -> nn.Module:
    """Give its scores the standard deviation `say`."""
    detector = network_detector(Ensemble([network]), "", Calibration().score)
    deviation = np.std([detector.score(clip.read()) for clip in clips])
    with torch.no_grad():
        for tensor in network.get_submodule("output").parameters():
            tensor *= say / deviation
    return network


def ensembles(work: Path, fold: str | None = None) -> dict[str, StoredDetector]:
    """The two detectors, not yet calibrated, with none of the families that `fold` leaves out."""
    without = unheard(fold)
    clips = spread(clips_for(work, "training", without), 200)
    phase = phase_network(work, fold)
    _scaled(phase.network, clips)
    partners = {
        BUNDLED_DETECTOR: (distilling.STUDENT, distilling.student(work, without)),
        "kouji-whisper": (distilling.TEACHER, distilling.teacher(work, without)),
    }
    detectors = {}
    for name, (config, network) in partners.items():
        both = EnsembleConfig((phase.description.network, config))
        description = DetectorDescription(
            FORMAT_VERSION, name, both, "speech alone", Calibration(), CAVEAT
        )
        members = Ensemble([phase.network, _scaled(network, clips, PARTNERS_SAY)])
        detectors[name] = StoredDetector(description, members.eval())
    return detectors


def build(work: Path) -> None:
    clips = list(filter(has_speech, clips_for(work, "calibration")))
    for name, stored in ensembles(work).items():
        calibration = calibrate(calibration_scores(stored.detector(), clips, 0), MAX_REJECTED)
        description = replace(stored.description, calibration=calibration)
        stored._replace(description=description).write(BUNDLED[name])
    audit(work)


def audit(work: Path) -> None:
    """The default detector on the test part, with the checks for shortcuts."""
    result = audit_detector(load_detector(), clips_for(work, "test"), sweep_clips=0)
    print("Report:", write_report(result, work / "audit"))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    tune_process()
    build(parser.parse_args().work)

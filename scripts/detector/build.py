"""Train the bundled detectors on what gather.py has stored. A finished round is not run again."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

import distilling
import numpy as np
import torch
from material import amr
from msgspec.structs import replace
from rounds import clips_for, harmonic_network, has_speech, training_clips
from sources import spread
from torch import nn

from kouji.detection import Clip, load_detector
from kouji.detection.loading import BUNDLED, BUNDLED_DETECTOR
from kouji.detection.networks import network_detector
from kouji.detection.speech import speech_in
from kouji.detection.stored import FORMAT_VERSION, Calibration, DetectorDescription, StoredDetector
from kouji.evaluation.audit import audit_detector, write_report
from kouji.hardening.calibration import calibrate, calibration_scores
from kouji.hardening.starting import NEW_NETWORK
from kouji.models.detectors import Ensemble, EnsembleConfig
from kouji.training.hardware import tune_process

MAX_REJECTED = 0.015  # Of genuine calibration speech, over all conditions;
MAX_REJECTED_CALLS = 0.04  # and through the worst codec, AMR at 4.75 kbit/s.
# Beside the harmonic network's. More helps against synthesisers, and hinders against vocoders.
PARTNERS_SAY = 0.25
CAVEAT = (
    "This detector was trained on read speech, against twenty families of synthesisers and "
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


def ensembles(work: Path, without: str | None = None) -> dict[str, StoredDetector]:
    """The two detectors, not yet calibrated. Neither has heard the family `without`."""
    unheard = [without] if without else []
    clips = [item.clip for item in spread(training_clips(work, unheard), 200)]
    harmonic = _scaled(harmonic_network(work, without), clips)
    partners = {
        BUNDLED_DETECTOR: (distilling.STUDENT, distilling.student(work, unheard)),
        "kouji-whisper": (distilling.TEACHER, distilling.teacher(work, unheard)),
    }
    detectors = {}
    for name, (config, network) in partners.items():
        both = EnsembleConfig((NEW_NETWORK, config))
        description = DetectorDescription(
            FORMAT_VERSION, name, both, "speech alone", Calibration(), CAVEAT
        )
        members = Ensemble([harmonic, _scaled(network, clips, PARTNERS_SAY)])
        detectors[name] = StoredDetector(description, members.eval())
    return detectors


def build(work: Path) -> None:
    clips = list(filter(has_speech, clips_for(work, "calibration")))
    plain = (clip for clip in clips if clip.trial.genuine and "amr" not in clip.path.name)
    calls = [call for clip in plain if len(speech_in(call := amr(clip.read(), 4750)))]
    for name, stored in ensembles(work).items():
        raw = stored.detector()
        line = calibrate(calibration_scores(raw, clips, 0), MAX_REJECTED)
        lowest = np.quantile([raw.score(call) for call in calls], MAX_REJECTED_CALLS)
        threshold = min(line.threshold, line.scale * float(lowest) + line.offset)
        description = replace(stored.description, calibration=replace(line, threshold=threshold))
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

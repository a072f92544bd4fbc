"""Anti-spoofing detectors, their metrics and the field's file formats.

Everywhere in this package a higher score means more like genuine speech.
"""

from kouji.detection.clips import Clip, clips_in, clips_of_protocol
from kouji.detection.detector import Detector
from kouji.detection.intervals import Estimate, eer_change, eer_interval
from kouji.detection.loading import load_detector
from kouji.detection.metrics import Scores, equal_error
from kouji.detection.scanning import Scan, scan_file
from kouji.detection.scoring import Scorer

__all__ = [
    "Clip",
    "Detector",
    "Estimate",
    "Scan",
    "Scorer",
    "Scores",
    "clips_in",
    "clips_of_protocol",
    "eer_change",
    "eer_interval",
    "equal_error",
    "load_detector",
    "scan_file",
]

"""From whatever names a detector to the detector."""

from dataclasses import replace

from kouji.detection.detector import Detector
from kouji.detection.plugins import (
    ScoreFunction,
    callable_detector,
    imported_detector,
    onnx_detector,
)
from kouji.detection.published import PUBLISHED
from kouji.errors import OptionError
from kouji.files import PathLike

DEFAULT_DETECTOR = "rawgat-st"


def load_detector(
    name: PathLike | ScoreFunction = DEFAULT_DETECTOR,
    weights: PathLike | None = None,
    *,
    threshold: float | None = None,
) -> Detector:
    """Load a published detector by name, an `.onnx` file, `module:function` or a callable.

    A published detector's weights are downloaded once, unless `weights` gives a checkpoint or a
    folder of them. `threshold` replaces the detector's own.
    """
    if (text := str(name)).lower() in PUBLISHED:
        from kouji.detection.networks import published_detector  # Plug-ins need not wait for torch.

        detector = published_detector(text.lower(), weights)
    elif not (callable(name) or text.lower().endswith(".onnx") or ":" in text):
        raise OptionError(
            f"unknown detector {text!r}; choose from {', '.join(PUBLISHED)}, "
            "or give FILE.onnx or FILE.py:FUNCTION"
        )
    elif weights is not None:
        raise OptionError("weights are for the published detectors; a plug-in loads its own")
    elif callable(name):
        detector = callable_detector(name)
    elif text.lower().endswith(".onnx"):
        detector = onnx_detector(text)
    else:
        detector = imported_detector(text)
    return detector if threshold is None else replace(detector, threshold=threshold)

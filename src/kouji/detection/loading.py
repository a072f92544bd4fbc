"""From whatever names a detector to the detector."""

from dataclasses import replace
from pathlib import Path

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

BUNDLED_DETECTOR = "kouji"
BUNDLED_FOLDER = Path(__file__).with_name("bundled")
BUNDLED = {BUNDLED_DETECTOR: BUNDLED_FOLDER, "kouji-whisper": BUNDLED_FOLDER / "whisper"}
NAMES = ", ".join([*BUNDLED, *PUBLISHED])


def stored_folder(name: PathLike) -> Path | None:
    """The folder of a bundled detector or of a hardened one, if `name` means either."""
    if str(name).lower() in BUNDLED and not isinstance(name, Path):
        return BUNDLED[str(name).lower()]
    return Path(name) if str(name).lower() not in PUBLISHED and Path(name).is_dir() else None


def load_detector(
    name: PathLike | ScoreFunction = BUNDLED_DETECTOR,
    weights: PathLike | None = None,
    *,
    threshold: float | None = None,
) -> Detector:
    """Load a detector by name, or a hardened folder, an `.onnx` file or a function.

    A function is a callable or `module:function`. A published detector's weights are downloaded
    once, unless `weights` gives a checkpoint or a folder of them. `threshold` replaces the
    detector's own.
    """
    folder = None if callable(name) else stored_folder(name)
    if (text := str(name)).lower() in PUBLISHED:
        from kouji.detection.networks import published_detector  # Plug-ins need not wait for torch.

        detector = published_detector(text.lower(), weights)
    elif not (folder or callable(name) or text.lower().endswith(".onnx") or ":" in text):
        raise OptionError(
            f"unknown detector {text!r}; choose from {NAMES}, "
            "or give a folder made by `kouji harden`, FILE.onnx or FILE.py:FUNCTION"
        )
    elif weights is not None:
        raise OptionError(
            f"weights are for the published detectors; name one, such as rawgat-st, not {text}"
        )
    elif folder:
        from kouji.detection.stored import read_stored

        detector = read_stored(folder).detector()
    elif callable(name):
        detector = callable_detector(name)
    elif text.lower().endswith(".onnx"):
        detector = onnx_detector(text)
    else:
        detector = imported_detector(text)
    return detector if threshold is None else replace(detector, threshold=threshold)

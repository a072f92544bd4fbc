"""A user's own detector, as an ONNX file or a Python callable."""

import hashlib
import pkgutil
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from kouji.audio import Samples
from kouji.detection.detector import Detector
from kouji.errors import DetectorError
from kouji.files import PathLike, read_bytes

ScoreFunction = Callable[[Samples], Any]


def _guarded(function: ScoreFunction, name: str) -> Callable[[Samples], list[float]]:
    """Take one score, or two logits in the field's order, from code that we know nothing about."""

    def score(samples: Samples) -> float:
        try:
            result = function(samples)
            # A tensor that tracks gradients, or lives on a GPU, converts to a list but no array.
            values = np.ravel(result.tolist() if hasattr(result, "tolist") else result)
            if len(values) in (1, 2):
                return float(values[-1])
        except Exception as error:
            raise DetectorError(f"{name} failed: {type(error).__name__}: {error}") from error
        raise DetectorError(f"{name} gave {len(values)} values, not one score or two logits")

    return lambda clips: list(map(score, clips))


def callable_detector(function: ScoreFunction, name: str | None = None) -> Detector:
    """Wrap a function of 16 kHz float32 samples [samples], of any length."""
    name = name or getattr(function, "__name__", type(function).__name__)
    return Detector(name, _guarded(function, name))


def imported_detector(reference: str) -> Detector:
    """Import `package.module:function` or `path/to/file.py:function`. This runs that code."""
    source, _, attribute = reference.rpartition(":")
    try:
        if source.endswith(".py"):
            sys.path.append(str(Path(source).resolve().parent))  # For the modules beside it.
            function = runpy.run_path(source)[attribute]
        else:
            function = pkgutil.resolve_name(reference)
    except Exception as error:
        raise DetectorError(f"cannot load {reference}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise DetectorError(f"{reference} is not a function")
    return callable_detector(function, Path(reference).name)


def onnx_detector(path: PathLike) -> Detector:
    """Open a model whose one input is a float32 waveform, with time as its last axis."""
    fingerprint = hashlib.sha256(read_bytes(path)).hexdigest()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors reach the user once, as ours.
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise DetectorError(f"cannot load {path} as an ONNX model: {error}") from error
    inputs = session.get_inputs()
    shape = inputs[0].shape if len(inputs) == 1 and inputs[0].type == "tensor(float)" else []
    if not shape or any(isinstance(size, int) and size != 1 for size in shape[:-1]):
        found = ", ".join(f"{item.type} {item.shape}" for item in inputs)
        raise DetectorError(f"{path} must take one float32 waveform [1, samples], not {found}")

    def run(samples: Samples) -> Any:
        return session.run(None, {inputs[0].name: np.array(samples, ndmin=len(shape))})[0]

    name = Path(path).name
    length = shape[-1] if isinstance(shape[-1], int) else None
    return Detector(name, _guarded(run, name), length, fingerprint=fingerprint)

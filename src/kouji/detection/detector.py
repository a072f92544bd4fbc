"""What every detector looks like from outside, whoever made it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kouji.audio import Samples
from kouji.errors import AudioError, DetectorError, OptionError


@dataclass(frozen=True)
class Detector:
    """Gives 16 kHz mono speech a score: the higher, the more like genuine speech."""

    name: str
    function: Callable[[Samples], float]
    input_samples: int | None = None  # The one length that `function` takes, if it has one.
    threshold: float | None = None  # Speech that scores above this is accepted as genuine.
    fingerprint: str = ""  # Changes with the weights, so that caches can tell them apart.
    caveat: str = ""  # What a reader of its scores must know about this detector.

    def __post_init__(self) -> None:
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise OptionError(f"the threshold must be a finite number, not {self.threshold}")

    def model_input(self, samples: ArrayLike) -> Samples:
        """The published rule for a fixed length: cut a long clip, and repeat a short one."""
        clip = np.asarray(samples)
        if clip.ndim != 1 or not clip.size:
            raise AudioError(f"a detector takes one channel of samples, not shape {clip.shape}")
        if clip.dtype.kind != "f" or not np.isfinite(clip).all():
            raise AudioError("a detector takes finite floats with full scale at 1")
        length = self.input_samples or len(clip)
        return np.resize(clip[:length].astype(np.float32), length)

    def score(self, samples: ArrayLike) -> float:
        """Score one clip. Of a long one, a fixed-length detector hears only the start."""
        score = self.function(self.model_input(samples))
        if not math.isfinite(score):
            raise DetectorError(f"{self.name} gave the score {score}")
        return score

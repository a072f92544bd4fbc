"""What every detector looks like from outside, whoever made it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kouji.audio import ANALYSIS_RATE, Samples, resample
from kouji.detection.speech import speech_in
from kouji.errors import AudioError, DetectorError, OptionError

BATCH_CLIPS = 16  # Scored at once.

# What a detector is given. "clips of speech" are whole, with their pauses, as the published
# detectors were trained; in a long recording, those that hold no speech are passed over.
Hearing = Literal["anything", "clips of speech", "speech alone"]


@dataclass(frozen=True)
class Detector:
    """Gives 16 kHz mono speech a score: the higher, the more like genuine speech."""

    name: str
    function: Callable[[Samples], Sequence[float]]  # Of clips of one length, [clips, samples].
    input_samples: int | None = None  # The one length that `function` takes, if it has one.
    threshold: float | None = None  # Speech that scores above this is accepted as genuine.
    fingerprint: str = ""  # Changes with the weights, so that caches can tell them apart.
    caveat: str = ""  # What a reader of its scores must know about this detector.
    hears: Hearing = "anything"
    calibrated: bool = False  # Whether its scores are log-likelihood ratios.

    def __post_init__(self) -> None:
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise OptionError(f"the threshold must be a finite number, not {self.threshold}")

    def model_input(self, samples: ArrayLike, rate: int = ANALYSIS_RATE) -> Samples:
        """What the detector hears of a clip at `rate` Hz: nothing, if it has too little speech."""
        clip = np.asarray(samples)
        if clip.ndim != 1 or not clip.size:
            raise AudioError(f"a detector takes one channel of samples, not shape {clip.shape}")
        if clip.dtype.kind != "f" or not np.isfinite(clip).all():
            raise AudioError("a detector takes finite floats with full scale at 1")
        clip = resample(clip.astype(np.float32), rate, ANALYSIS_RATE)
        if self.hears == "speech alone":
            clip = speech_in(clip)
        return self.fitted(clip)

    def fitted(self, clip: Samples) -> Samples:
        """The published rule for a fixed length: cut a long clip, and repeat a short one."""
        return np.resize(clip, self.input_samples) if self.input_samples and len(clip) else clip

    def score(self, samples: ArrayLike, rate: int = ANALYSIS_RATE) -> float:
        """Score one clip. Of a long one, a fixed-length detector hears only the start.

        A clip with too little speech to judge scores the threshold, and so is not accepted.
        """
        return self.score_heard([self.model_input(samples, rate)])[0]

    def score_heard(self, clips: Sequence[Samples]) -> list[float]:
        """Score what `model_input` gave. Clips of one length are scored as a batch."""
        scores, by_length = [self.threshold or 0.0] * len(clips), defaultdict(list)
        for index, clip in enumerate(clips):
            by_length[len(clip)].append(index)
        by_length.pop(0, None)
        for indices in by_length.values():
            batch = self.function(np.stack([clips[index] for index in indices]))
            for index, score in zip(indices, batch, strict=True):
                if not math.isfinite(score):
                    raise DetectorError(f"{self.name} gave the score {score}")
                scores[index] = score
        return scores

"""From a network's raw scores on held-out speech to log-likelihood ratios and a threshold."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kouji.audio import ANALYSIS_RATE, set_level
from kouji.audio.transmission import COMMON_CODECS, transmit
from kouji.detection import Clip, Detector, Scores
from kouji.detection.metrics import Floats
from kouji.detection.parts import SPEECH_PART
from kouji.detection.speech import speech_in
from kouji.detection.stored import Calibration
from kouji.hardening.variation import vary
from kouji.progress import track

logger = logging.getLogger(__name__)

_CLIPS = 400  # Of each class, at most.
_LEAST_SLOPE = 1e-3  # Calibration may flatten the scores, but never turns them over.


def calibration_scores(detector: Detector, clips: Sequence[Clip], seed: int) -> Scores:
    """Score each clip's speech as it is, in random surroundings, and through a codec."""
    rng = np.random.default_rng(seed)
    scores: dict[bool, list[list[float]]] = {True: [], False: []}
    for index in track(rng.permutation(len(clips)), "Calibrating"):
        if len(own := scores[clips[index].trial.genuine]) < _CLIPS:
            speech = set_level(speech_in(clips[index].read())[:SPEECH_PART])
            coded = transmit(speech, ANALYSIS_RATE, COMMON_CODECS[len(own) % len(COMMON_CODECS)])
            forms = speech, vary(speech, len(speech), rng), coded
            own.append(detector.score_heard(list(map(detector.model_input, forms))))
    return Scores(scores[True], scores[False])


def calibrate(scores: Scores, max_rejected: float) -> Calibration:
    """Fit a line by logistic regression, with the two classes weighing the same.

    The threshold is 0, where both are equally likely, unless that would reject more than
    `max_rejected` of the genuine scores.
    """
    counts = np.array([len(scores.genuine), len(scores.fake)])
    raw = np.append(scores.genuine, scores.fake)
    centre, spread = raw.mean(), raw.std() or 1
    standard = (raw - centre) / spread
    # Platt's targets stop short of 1 and 0, so classes that never overlap get a finite slope.
    targets = np.repeat([1 - 1 / (counts[0] + 2), 1 / (counts[1] + 2)], counts)
    weights = np.repeat(1 / counts, counts)

    def cost(line: Floats) -> tuple[float, list[float]]:
        ratios = line[0] * standard + line[1]
        errors = weights * (expit(ratios) - targets)
        value = weights @ (np.logaddexp(0, ratios) - targets * ratios)
        return value, [errors @ standard, errors.sum()]

    slope, intercept = minimize(
        cost, [_LEAST_SLOPE, 0], jac=True, bounds=[(_LEAST_SLOPE, None), (None,) * 2]
    ).x
    if slope <= _LEAST_SLOPE:
        logger.warning("the detector does no better than guessing on the calibration clips")
    scale, offset = float(slope / spread), float(intercept - slope * centre / spread)
    lowest_kept = np.sort(scores.genuine)[int(max_rejected * len(scores.genuine))]
    threshold = np.nextafter(scale * lowest_kept + offset, -np.inf)
    return Calibration(scale, offset, min(0.0, float(threshold)))

"""The metrics of the ASVspoof and ADD challenges. Rates are fractions, not percentages.

A *miss* rejects genuine speech and a *false alarm* accepts a fake.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kouji.errors import DetectorError

Floats = NDArray[np.float64]

_FAKE_PRIOR = 0.05
_TARGET_PRIOR = 0.99 * (1 - _FAKE_PRIOR)
_NONTARGET_PRIOR = 0.01 * (1 - _FAKE_PRIOR)
_FALSE_ALARM_COST = 10  # A miss costs 1.
_MISS_WEIGHT = (1 - _FAKE_PRIOR) / (_FALSE_ALARM_COST * _FAKE_PRIOR)


def _checked(scores: ArrayLike, kind: str) -> Floats:
    values = np.asarray(scores, dtype=np.float64).ravel()
    if not len(values):
        raise DetectorError(f"there are no {kind} scores to measure")
    if not np.isfinite(values).all():
        raise DetectorError(f"some {kind} scores are not finite")
    return values


class Scores:
    """One detector's scores for genuine clips and for fakes."""

    def __init__(self, genuine: ArrayLike, fake: ArrayLike) -> None:
        self.genuine = _checked(genuine, "genuine")
        self.fake = _checked(fake, "fake")


class VerificationScores:
    """A speaker verification system's scores for the right speaker, impostors and fakes."""

    def __init__(self, target: ArrayLike, nontarget: ArrayLike, fake: ArrayLike) -> None:
        self.target = _checked(target, "target")
        self.nontarget = _checked(nontarget, "nontarget")
        self.fake = _checked(fake, "spoof")


@dataclass(frozen=True)
class EqualError:
    rate: float
    threshold: float  # The highest score that is rejected there.


@dataclass(frozen=True)
class ErrorCurve:
    """Both error rates at each threshold, when the scores above it are accepted."""

    thresholds: Floats
    misses: Floats
    false_alarms: Floats

    def equal_error(self) -> EqualError:
        """The mean of the two rates where they are nearest, with no interpolation."""
        nearest = np.abs(self.misses - self.false_alarms).argmin()
        rate = (self.misses[nearest] + self.false_alarms[nearest]) / 2
        return EqualError(float(rate), float(self.thresholds[nearest]))


class Ranking:
    """Scores reduced to their order, so that resampling them needs no further sorting.

    Equal scores share a rank. ASVspoof's script parts them, genuine first, at thresholds that
    cannot exist, and so gives a constant detector an EER of 100% where chance is 50%.
    """

    def __init__(self, scores: Scores) -> None:
        distinct, ranks = np.unique(np.append(scores.genuine, scores.fake), return_inverse=True)
        # Next below zero is a denormal, which a process that has trained takes for zero.
        below = np.nextafter(distinct[0], -np.inf) if distinct[0] else -np.finfo(float).tiny
        self.thresholds = np.append(below, distinct)
        self.genuine, self.fake = np.split(ranks + 1, [len(scores.genuine)])

    def curve(self, genuine: NDArray[np.intp], fake: NDArray[np.intp]) -> ErrorCurve:
        """The curve of the clips that have these ranks."""
        size = len(self.thresholds)
        misses = np.bincount(genuine, minlength=size).cumsum()
        false_alarms = len(fake) - np.bincount(fake, minlength=size).cumsum()
        return ErrorCurve(self.thresholds, misses / len(genuine), false_alarms / len(fake))


def error_curve(scores: Scores) -> ErrorCurve:
    ranking = Ranking(scores)
    return ranking.curve(ranking.genuine, ranking.fake)


def equal_error(scores: Scores) -> EqualError:
    """The equal error rate (EER) and its threshold."""
    return error_curve(scores).equal_error()


def min_dcf(scores: Scores) -> float:
    """ASVspoof 5's normalised detection cost at the best threshold."""
    curve = error_curve(scores)
    return float((_MISS_WEIGHT * curve.misses + curve.false_alarms).min())


def actual_dcf(scores: Scores) -> float:
    """That cost at the threshold which is best if the scores are log-likelihood ratios."""
    threshold = -math.log(_MISS_WEIGHT)
    misses, false_alarms = (scores.genuine < threshold).mean(), (scores.fake >= threshold).mean()
    return float(_MISS_WEIGHT * misses + false_alarms)


def cllr(scores: Scores) -> float:
    """The cost, in bits, of reading the scores as natural-log likelihood ratios."""
    nats = np.logaddexp(0, -scores.genuine).mean() + np.logaddexp(0, scores.fake).mean()
    return float(nats / 2 / math.log(2))


def min_tandem_dcf(
    scores: Scores, verification: VerificationScores, form: Literal[2019, 2021] = 2019
) -> float:
    """The least cost of the detector in front of a verifier that works at its own EER (t-DCF).

    The 2021 form keeps the verifier's own errors in the cost.
    """
    threshold = equal_error(Scores(verification.target, verification.nontarget)).threshold
    verifier_cost = (
        _TARGET_PRIOR * (verification.target < threshold).mean()
        + _NONTARGET_PRIOR * _FALSE_ALARM_COST * (verification.nontarget >= threshold).mean()
    )
    miss_cost = _TARGET_PRIOR - verifier_cost
    false_alarm_cost = _FAKE_PRIOR * _FALSE_ALARM_COST * (verification.fake >= threshold).mean()
    if min(miss_cost, false_alarm_cost) <= 0:
        raise DetectorError("t-DCF is undefined: the verifier accepts no spoof, or no target")
    floor = verifier_cost if form == 2021 else 0
    curve = error_curve(scores)
    costs = floor + miss_cost * curve.misses + false_alarm_cost * curve.false_alarms
    return float(costs.min() / (floor + min(miss_cost, false_alarm_cost)))


def deception_success_rate(fake_scores: Sequence[ArrayLike], thresholds: Sequence[float]) -> float:
    """ADD 2022's DSR: the share of (clip, detector) pairs in which a fake is accepted.

    Give each detector's scores for the same fakes, and each detector's EER threshold.
    """
    rows = [_checked(scores, "fake") for scores in fake_scores]
    if len(rows) != len(thresholds) or len({len(row) for row in rows}) != 1:
        raise DetectorError("DSR needs a threshold, and a score for every clip, from each detector")
    return float((np.stack(rows) > np.array(thresholds)[:, None]).mean())

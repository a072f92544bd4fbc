"""95% intervals for error rates. They treat clips as independent, whoever spoke them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from kouji.detection.metrics import Floats, Ranking, Scores, equal_error
from kouji.files import Record

_RESAMPLES = 1000
_TAIL = 0.025


class Estimate(Record, frozen=True):
    """A measured fraction, or a difference of two, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({100 * self.low:.1f} to {100 * self.high:.1f})"


def share(outcomes: ArrayLike) -> Estimate:
    """The share of `outcomes` that are true, with the exact (Clopper-Pearson) interval."""
    hits = int(np.count_nonzero(outcomes))
    others = np.size(outcomes) - hits
    return Estimate(
        hits / (hits + others),
        float(betaincinv(hits, others + 1, _TAIL)) if hits else 0.0,
        float(betaincinv(hits + 1, others, 1 - _TAIL)) if others else 1.0,
    )


def _resampled_eers(scores: Scores) -> Floats:
    """Each class has its own seeded stream, so lists of one length are resampled alike."""
    ranking = Ranking(scores)
    genuine_rng, fake_rng = np.random.default_rng(0).spawn(2)
    rates = np.empty(_RESAMPLES)
    for index in range(_RESAMPLES):
        genuine = genuine_rng.choice(ranking.genuine, len(ranking.genuine))
        fake = fake_rng.choice(ranking.fake, len(ranking.fake))
        rates[index] = ranking.curve(genuine, fake).equal_error().rate
    return rates


def _around(value: float, resampled: Floats) -> Estimate:
    low, high = np.quantile(resampled, [_TAIL, 1 - _TAIL])
    return Estimate(value, min(value, float(low)), max(value, float(high)))


def eer_interval(scores: Scores) -> Estimate:
    """The EER with a percentile bootstrap interval, each class resampled separately."""
    eer = _around(equal_error(scores).rate, _resampled_eers(scores))
    # Resampling cannot invent an error, so ten flawless clips would claim 0% to 0%. A rate this
    # high still leaves the smaller class flawless one time in twenty.
    unseen = 1 - (2 * _TAIL) ** (1 / min(len(scores.genuine), len(scores.fake)))
    return Estimate(eer.value, min(eer.low, 1 - unseen), max(eer.high, unseen))


def eer_change(before: Scores, after: Scores) -> Estimate:
    """EER after less EER before. A class that has one length in both is paired by position."""
    change = equal_error(after).rate - equal_error(before).rate
    return _around(change, _resampled_eers(after) - _resampled_eers(before))


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with a percentile bootstrap interval. For paired data, pass the differences."""
    measured, rng = np.asarray(values, float), np.random.default_rng(0)
    resampled = [rng.choice(measured, len(measured)).mean() for _ in range(_RESAMPLES)]
    return _around(float(measured.mean()), np.array(resampled))

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kouji.detection import Scores, eer_change, eer_interval, equal_error, metrics
from kouji.detection.intervals import share
from kouji.detection.protocols import read_protocol, read_scores, read_verification_scores
from kouji.detection.published import PUBLISHED
from kouji.errors import DetectorError

tied_scores = st.lists(st.integers(-3, 3), min_size=1, max_size=20)


def test_metrics_equal_the_challenges_on_the_authors_scores(shared):
    folder = shared / "detectors" / "scores"
    trials = read_protocol(folder / "ASVspoof2019.LA.cm.eval.trl.txt.gz")
    verifier = read_verification_scores(folder / "ASVspoof2019.LA.asv.eval.gi.trl.scores.txt.gz")
    thresholds = {known.file: known.threshold for known in PUBLISHED.values()}
    for expected in json.loads((folder / "expected_metrics.json").read_text())["cm"]:
        listed = read_scores(folder / f"{expected['model']}.tsv.gz")
        genuine = [listed[trial.name] for trial in trials if trial.genuine]
        scores = Scores(genuine, [listed[trial.name] for trial in trials if not trial.genuine])
        found = {
            "n_bonafide": len(scores.genuine),
            "n_spoof": len(scores.fake),
            "eer_percent": 100 * equal_error(scores).rate,
            "eer_threshold": equal_error(scores).threshold,
            "min_tdcf_2019": metrics.min_tandem_dcf(scores, verifier, 2019),
            "min_tdcf_2021": metrics.min_tandem_dcf(scores, verifier, 2021),
            "min_dcf": metrics.min_dcf(scores),
            "act_dcf": metrics.actual_dcf(scores),
            "cllr": metrics.cllr(scores),
        }
        assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-12)
        assert thresholds[f"{expected['model']}.pth"] == round(expected["eer_threshold"], 6)
        for attack, percent in expected["eer_percent_by_attack"].items():
            fakes = [listed[trial.name] for trial in trials if trial.attack == attack]
            rate = equal_error(Scores(genuine, fakes)).rate
            assert 100 * rate == pytest.approx(percent, abs=1e-6)


def test_eer_is_not_interpolated():
    found = equal_error(Scores([1, 3, 4, 5], [-1, 0, 2]))
    assert (found.rate, found.threshold) == (pytest.approx(7 / 24), 1)


def test_a_constant_detector_is_at_chance():
    scores = Scores(np.zeros(7), np.zeros(30))
    assert equal_error(scores).rate == 0.5
    assert metrics.min_dcf(scores) == 1
    assert metrics.cllr(scores) == pytest.approx(1)


@given(tied_scores, tied_scores)
def test_every_point_of_the_curve_is_one_that_its_threshold_gives(genuine, fake):
    scores = Scores(genuine, fake)
    curve = metrics.error_curve(scores)
    assert curve.misses.tolist() == [(scores.genuine <= t).mean() for t in curve.thresholds]
    assert curve.false_alarms.tolist() == [(scores.fake > t).mean() for t in curve.thresholds]
    assert (curve.false_alarms[0], curve.misses[-1]) == (1, 1)


def test_cllr_survives_extreme_scores():
    assert metrics.cllr(Scores([-1e4], [-1e4])) == pytest.approx(1e4 / 2 / np.log(2))


def test_deception_success_rate_counts_pairs_of_clip_and_detector():
    assert metrics.deception_success_rate([[0, 1, 2], [5, 6, 7]], [1, 4]) == pytest.approx(4 / 6)
    with pytest.raises(DetectorError, match="each detector"):
        metrics.deception_success_rate([[0, 1, 2], [5, 6]], [1, 4])


@pytest.mark.parametrize("fake", [[], [np.nan], [np.inf]])
def test_unusable_scores_are_refused(fake):
    with pytest.raises(DetectorError, match="fake scores"):
        Scores([1], fake)


def test_the_eer_interval_is_as_wide_as_the_spread_of_repeated_experiments():
    rng = np.random.default_rng(0)
    experiments = [Scores(rng.normal(2, 1, 300), rng.normal(0, 1, 300)) for _ in range(400)]
    low, high = np.quantile([equal_error(scores).rate for scores in experiments], [0.025, 0.975])
    intervals = [eer_interval(scores) for scores in experiments[:12]]
    assert np.mean([i.high - i.low for i in intervals]) == pytest.approx(high - low, rel=0.15)
    assert sum(i.low <= stats.norm.cdf(-1) <= i.high for i in intervals) >= 10


def test_a_few_flawless_clips_do_not_prove_a_flawless_detector():
    eer = eer_interval(Scores(np.arange(10) + 20, np.arange(10)))
    assert eer.value == eer.low == 0
    assert eer.high > 0.2


def test_pairing_detects_a_change_that_the_separate_intervals_cannot():
    rng = np.random.default_rng(0)
    before = Scores(rng.normal(1, 1, 500), rng.normal(0, 1, 500))
    after = Scores(before.genuine, before.fake + 0.2)
    assert eer_interval(after).low < eer_interval(before).high
    assert eer_change(before, after).low > 0
    assert eer_change(before, before).high == 0


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_a_share_has_the_exact_binomial_interval(hits):
    found = share(np.arange(20) < hits)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(hits, 20).proportion_ci())

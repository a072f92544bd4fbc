import numpy as np
import pytest

from kouji.detection import Scores
from kouji.hardening.calibration import calibrate


def test_the_true_likelihood_ratio_is_recovered_whatever_the_class_sizes():
    rng = np.random.default_rng(0)
    # Normals at 130 and 90 with a deviation of 10 have the log ratio 0.4 * (score - 110).
    fitted = calibrate(Scores(rng.normal(130, 10, 4000), rng.normal(90, 10, 20_000)), 0.5)
    assert fitted.scale == pytest.approx(0.4, rel=0.07)
    assert -fitted.offset / fitted.scale == pytest.approx(110, abs=0.5)
    assert fitted.threshold == 0


@pytest.mark.parametrize("allowed", [0, 0.02, 0.1])
def test_the_threshold_rejects_no_more_genuine_speech_than_allowed(allowed):
    rng = np.random.default_rng(0)
    genuine = rng.normal(1, 1, 500)
    fitted = calibrate(Scores(genuine, rng.normal(0, 1, 500)), allowed)
    assert np.mean(fitted.scale * genuine + fitted.offset <= fitted.threshold) == allowed


def test_a_few_clips_that_never_overlap_claim_no_certainty():
    fitted = calibrate(Scores([9, 10, 11], [-9, -10, -11]), 0.02)
    assert 0.5 < 10 * fitted.scale + fitted.offset < 2


@pytest.mark.parametrize("genuine", [[0, 0], [-2, -1]])
def test_useless_scores_are_flattened_and_not_turned_over(genuine, caplog):
    fitted = calibrate(Scores(genuine, np.negative(genuine)), 0.02)
    assert 0 < fitted.scale < 0.01
    assert "no better than guessing" in caplog.text

"""The harmonic network's front end, on voices whose pitch and phases are known."""

import numpy as np
import pytest
import torch

from kouji.audio import ANALYSIS_RATE
from kouji.hardening.starting import NEW_NETWORK
from kouji.models.detectors import freeze
from kouji.models.detectors.harmonic import harmonic_features
from kouji.models.detectors.periods import HOP, PERIODS, frames_of_periods, track_periods

HARMONICS = 12
INSIDE = slice(4, -4)  # The frames that reach past neither end.
SHAPE_CHANGE = 10  # The feature that is 1 where a pulse has the shape of the last.


def voice(hertz, offsets=0):
    """[1, samples] with that pitch at each sample. `offsets` are added to the harmonics' phases."""
    numbers = np.arange(1, HARMONICS + 1)[:, None]
    angles = 2 * np.pi * numbers * np.cumsum(hertz) / ANALYSIS_RATE + offsets
    return torch.tensor((np.cos(angles) / numbers).sum(0)[None] / 10, dtype=torch.float32)


def glide(start, end):
    return np.geomspace(start, end, ANALYSIS_RATE // 2)


@pytest.mark.parametrize("ends", [(70, 70), (110, 110), (330, 330), (90, 180), (340, 170)])
def test_the_pitch_is_found_to_a_hundredth(ends):
    hertz = glide(*ends)
    periods, periodicity = track_periods(voice(hertz))
    np.testing.assert_allclose(ANALYSIS_RATE / periods[0, INSIDE], hertz[::HOP][INSIDE], rtol=0.01)
    noise = torch.randn(1, len(hertz), generator=torch.Generator().manual_seed(0))
    assert periodicity[0, INSIDE].min() > track_periods(noise)[1].max()


@pytest.mark.parametrize("ends", [(80, 80), (300, 300), (100, 300), (300, 100)])
def test_each_harmonic_keeps_its_bin_at_any_pitch_and_in_a_glide(ends):
    hertz = glide(*ends)
    periods = torch.tensor(ANALYSIS_RATE / hertz[None, ::HOP], dtype=torch.float32)
    frames = frames_of_periods(voice(hertz), periods)[0, INSIDE]
    powers = torch.fft.rfft(frames).abs() ** 2
    own = powers[:, PERIODS::PERIODS][:, :HARMONICS]
    assert (own.sum(1) / powers.sum(1)).min() > 0.999


def test_harmonics_that_wander_out_of_step_show_and_fixed_phases_do_not():
    hertz, rng = glide(120, 150), np.random.default_rng(0)

    def steadiness(offsets):
        features, _ = harmonic_features(voice(hertz, offsets), 16)
        return features[0, SHAPE_CHANGE, INSIDE, : HARMONICS - 1].mean().item()

    fixed = rng.uniform(0, 2 * np.pi, (HARMONICS, 1))
    wandering = rng.normal(0, 0.05, (HARMONICS, len(hertz))).cumsum(1)
    assert steadiness(fixed) == pytest.approx(steadiness(0), abs=0.02)
    assert steadiness(wandering) < 0.8 * steadiness(0)


def test_level_polarity_and_the_rest_of_the_batch_change_nothing():
    first, second = voice(glide(100, 140)), voice(glide(250, 200))
    alone, _ = harmonic_features(first, 16)
    together, _ = harmonic_features(torch.cat([-first / 256, second]), 16)
    torch.testing.assert_close(together[:1], alone, atol=1e-2, rtol=0)


def test_the_frozen_network_gives_the_same_logits():
    torch.manual_seed(0)
    network, voices = NEW_NETWORK.build(), torch.cat([voice(glide(90, end)) for end in (90, 200)])
    for _ in range(20):  # Gives the batch norms something to fold.
        network(voices)
    torch.testing.assert_close(freeze(network)(voices), network.eval()(voices), atol=1e-4, rtol=0)


@pytest.mark.parametrize("length", [1, HOP - 1, HOP, 2 * HOP, 8001])
def test_any_length_and_even_silence_gives_finite_logits(length):
    noise = torch.randn(length, generator=torch.Generator().manual_seed(0))
    clips = torch.stack([noise, torch.zeros(length), torch.ones(length)])
    assert NEW_NETWORK.build().eval()(clips).isfinite().all()

import math

import librosa
import numpy as np
import pytest
import torch

from kouji.models.decoders.source_filter import pulse_train
from kouji.models.signal.short_time import FREQUENCIES, OVERHANG, STEP, WINDOW, ShortTimeFourier
from kouji.models.signal.spectrogram import log_mel_spectrogram

NOISE = torch.randn(2, 4096 + 2 * OVERHANG, generator=torch.Generator().manual_seed(0))


def test_the_factored_transform_equals_the_definition():
    frames = NOISE.unfold(1, WINDOW, STEP) * torch.hann_window(WINDOW)
    basis = torch.exp(-2j * math.pi * FREQUENCIES[:, None] * torch.arange(WINDOW)).cfloat()
    found = torch.complex(*ShortTimeFourier()(NOISE))
    torch.testing.assert_close(found, basis @ frames.mT.cfloat(), atol=1e-3, rtol=0)
    assert (FREQUENCIES.abs() * WINDOW).sort().values.tolist() == [k + 0.5 for k in range(256)]


def test_the_transform_inverts_wherever_four_windows_overlap():
    transform = ShortTimeFourier()
    restored = transform.inverse(*transform(NOISE))[:, OVERHANG:-OVERHANG]
    torch.testing.assert_close(restored, NOISE[:, 2 * OVERHANG : -2 * OVERHANG], atol=1e-4, rtol=0)


@pytest.mark.parametrize("hertz", [70, 110, 330])
def test_pulses_are_equal_harmonics_and_nothing_else_even_after_half_a_minute(hertz):
    second = pulse_train(torch.full((1, 1900), float(hertz)))[0, -16000:]
    power = torch.fft.rfft(second).abs().square()
    harmonics = power[hertz::hertz]
    assert second.square().mean() == pytest.approx(1, rel=0.01)
    assert harmonics.sum() / power.sum() > 0.999
    assert harmonics.min() / harmonics.max() > 0.98


def test_mel_equals_librosa_under_the_published_settings():
    samples = NOISE[0, :4096]
    padded = np.pad(samples.numpy(), 384, mode="reflect")
    magnitude = abs(librosa.stft(padded, n_fft=1024, hop_length=256, center=False))
    expected = np.log(librosa.filters.mel(sr=16000, n_fft=1024, n_mels=80) @ magnitude).T
    np.testing.assert_allclose(log_mel_spectrogram(samples[None])[0], expected, atol=1e-4)

import math

import librosa
import numpy as np
import pytest
import torch

from kouji.audio import resample
from kouji.audio.spec import AudioSpec
from kouji.audio.spectrum import bandwidth
from kouji.models.decoders.source_filter import pulse_train
from kouji.models.signal import bands
from kouji.models.signal.short_time import ShortTimeFourier
from kouji.models.signal.spectrogram import log_mel_spectrogram

NOISE = torch.randn(2, 8192, generator=torch.Generator().manual_seed(0))


@pytest.fixture(params=[16_000, 24_000])
def audio(request):
    return AudioSpec.at(request.param)


def test_the_factored_transform_equals_the_definition(audio):
    size = 2 * audio.hop
    transform, noise = ShortTimeFourier(size), NOISE[:, : 8 * size]
    frames = noise.unfold(1, size, size // 4) * torch.hann_window(size)
    basis = torch.exp(-2j * math.pi * transform.frequencies[:, None] * torch.arange(size)).cfloat()
    found = torch.complex(*transform(noise))
    torch.testing.assert_close(found, basis @ frames.mT.cfloat(), atol=1e-3, rtol=0)
    bins = (transform.frequencies.abs() * size).sort().values
    assert bins.tolist() == pytest.approx([k + 0.5 for k in range(size // 2)], abs=1e-9)


def test_the_transform_inverts_wherever_four_windows_overlap(audio):
    transform, noise = ShortTimeFourier(2 * audio.hop), NOISE[:, : 16 * audio.hop]
    edge = transform.overhang
    restored = transform.inverse(*transform(noise))[:, edge:-edge]
    torch.testing.assert_close(restored, noise[:, 2 * edge : -2 * edge], atol=1e-4, rtol=0)


@pytest.mark.parametrize("hertz", [70, 110, 330])
def test_pulses_are_equal_harmonics_and_nothing_else_even_after_half_a_minute(audio, hertz):
    second = pulse_train(torch.full((1, 1900), float(hertz)), audio)[0, -audio.rate :]
    power = torch.fft.rfft(second).abs().square()
    harmonics = power[hertz::hertz]
    assert second.square().mean() == pytest.approx(1, rel=0.01)
    assert harmonics.sum() / power.sum() > 0.999
    assert harmonics.min() / harmonics.max() > 0.98


def test_mel_equals_librosa_under_the_published_settings(audio):
    samples, size = NOISE[0, : 16 * audio.hop], 4 * audio.hop
    padded = np.pad(samples.numpy(), (size - audio.hop) // 2, mode="reflect")
    magnitude = abs(librosa.stft(padded, n_fft=size, hop_length=audio.hop, center=False))
    filters = librosa.filters.mel(sr=audio.rate, n_fft=size, n_mels=audio.mel_bands)
    found = log_mel_spectrogram(samples[None], audio)[0]
    np.testing.assert_allclose(found, np.log(filters @ magnitude).T, atol=1e-4)


def test_each_segment_is_cut_to_its_own_bandwidth():
    narrow, wide = bands.low_pass(NOISE, torch.tensor([6000.0, 12_000.0]), 24_000)
    assert bandwidth(narrow.numpy(), 24_000) == pytest.approx(6000, abs=150)
    assert wide.equal(NOISE[1])


def test_resampling_agrees_with_soxr():
    speech = bands.low_pass(NOISE[:1, :6144], torch.tensor([6000.0]), 24_000)
    expected = resample(speech[0].numpy(), 24_000, 16_000)
    found = bands.resample(speech, 24_000, 16_000)[0]
    np.testing.assert_allclose(found[200:-200], expected[200:-200], atol=5e-3)

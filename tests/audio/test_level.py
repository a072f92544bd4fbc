import librosa
import numpy as np
import pytest

from kouji.audio import SPEECH_LEVEL, active_rms, set_level, speech_span
from kouji.audio.spectrum import mel_filters

TONE = np.sin(np.arange(9600) * np.pi / 10).astype(np.float32)


def test_silence_does_not_change_the_level():
    assert active_rms(np.pad(TONE, 32000)) == pytest.approx(0.5**0.5, rel=1e-4)
    assert speech_span(np.pad(TONE, 32000)) == (32000, 41600)


@pytest.mark.parametrize("gain", [1e-4, 0.3, 5])
def test_any_gain_is_undone(gain):
    assert active_rms(set_level(TONE * gain)) == pytest.approx(SPEECH_LEVEL, rel=1e-4)


def test_levelling_never_clips_and_leaves_silence_alone():
    click = np.eye(1, 16000, dtype=np.float32)[0] * 0.01
    assert 0.9 < set_level(click).max() < 1
    assert not set_level(np.zeros(100, np.float32)).any()


@pytest.mark.parametrize(("fft_size", "bands"), [(1024, 80), (400, 40)])
def test_mel_filters_equal_librosa(fft_size, bands):
    expected = librosa.filters.mel(sr=16000, n_fft=fft_size, n_mels=bands)
    np.testing.assert_allclose(mel_filters(fft_size, bands), expected.T, atol=1e-7)

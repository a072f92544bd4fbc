"""Spectrograms as VITS defines them, with a window of four frames."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from kouji.audio.spec import AudioSpec
from kouji.audio.spectrum import mel_filters
from kouji.models.precision import full_precision

_WINDOW_FRAMES = 4


def power_spectrogram(samples: Tensor, fft_size: int, hop: int) -> Tensor:
    """[batch, samples] to [batch, samples // hop, bins], frames centred on their hops."""
    margin = (fft_size - hop) // 2
    padded = functional.pad(samples.float(), (margin, margin), mode="reflect")
    window = torch.hann_window(fft_size, device=samples.device)
    spectrum = torch.view_as_real(torch.fft.rfft(padded.unfold(1, fft_size, hop) * window))
    real, imaginary = spectrum.square().unbind(-1)
    return real + imaginary


def magnitude_bins(audio: AudioSpec) -> int:
    return _WINDOW_FRAMES * audio.hop // 2 + 1


def magnitude_spectrogram(samples: Tensor, audio: AudioSpec) -> Tensor:
    """[batch, samples] to [batch, frames, magnitude_bins]."""
    # The floor keeps the root's gradient finite in digital silence.
    return (power_spectrogram(samples, _WINDOW_FRAMES * audio.hop, audio.hop) + 1e-6).sqrt()


def log_mel_spectrogram(samples: Tensor, audio: AudioSpec) -> Tensor:
    """[batch, samples] to [batch, frames, mel_bands], in nepers."""
    return log_mel(magnitude_spectrogram(samples, audio), audio)


def log_mel(magnitudes: Tensor, audio: AudioSpec) -> Tensor:
    with full_precision(magnitudes):
        return (magnitudes @ _filters(audio, magnitudes.device)).clamp(min=1e-5).log()


def standardise_mel(nepers: Tensor) -> Tensor:
    """To a mean near zero and a deviation near one, for speech at the prepared level."""
    return (nepers + 6) / 2


@cache
def _filters(audio: AudioSpec, device: torch.device) -> Tensor:
    filters = mel_filters(_WINDOW_FRAMES * audio.hop, audio.mel_bands, audio.rate)
    return torch.from_numpy(filters).to(device)

"""Spectrograms as VITS defines them."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from kouji.audio.spectrum import HOP, mel_filters
from kouji.models.precision import full_precision

FFT_SIZE, MEL_BANDS = 1024, 80


def power_spectrogram(samples: Tensor, fft_size: int, hop: int) -> Tensor:
    """[batch, samples] to [batch, samples // hop, bins], frames centred on their hops."""
    margin = (fft_size - hop) // 2
    padded = functional.pad(samples.float(), (margin, margin), mode="reflect")
    window = torch.hann_window(fft_size, device=samples.device)
    spectrum = torch.view_as_real(torch.fft.rfft(padded.unfold(1, fft_size, hop) * window))
    real, imaginary = spectrum.square().unbind(-1)
    return real + imaginary


def magnitude_spectrogram(samples: Tensor) -> Tensor:
    """[batch, samples] to [batch, frames, 513]."""
    # The floor keeps the root's gradient finite in digital silence.
    return (power_spectrogram(samples, FFT_SIZE, HOP) + 1e-6).sqrt()


def log_mel_spectrogram(samples: Tensor) -> Tensor:
    """[batch, samples] to [batch, frames, 80], in nepers."""
    return log_mel(magnitude_spectrogram(samples))


def log_mel(magnitudes: Tensor) -> Tensor:
    with full_precision(magnitudes):
        return (magnitudes @ _filters(magnitudes.device)).clamp(min=1e-5).log()


def standardise_mel(nepers: Tensor) -> Tensor:
    """To a mean near zero and a deviation near one, for speech at the prepared level."""
    return (nepers + 6) / 2


@cache
def _filters(device: torch.device) -> Tensor:
    return torch.from_numpy(mel_filters(FFT_SIZE, MEL_BANDS)).to(device)

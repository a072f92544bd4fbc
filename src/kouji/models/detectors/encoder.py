"""From a waveform to a small map of bands by frames: the parts that RawGAT-ST and AASIST share."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio import ANALYSIS_RATE

INPUT_SAMPLES = 64_600  # 4.04 s. Layers that read nodes by position fix the length.
POOLING = 3  # Every pooling window is this long.
BANDS = 23  # Rows of the encoder's output.

_FILTERS = 70
_TAPS = 129


def sinc_filters() -> Tensor:
    """Band-pass filters [filters, taps] whose edges are equally spaced in mel up to 8 kHz."""
    mel_corner = 700  # Hz
    top = torch.tensor(ANALYSIS_RATE / 2 / mel_corner, dtype=torch.float64).log1p()
    edges = mel_corner * torch.expm1(top * torch.linspace(0, 1, _FILTERS + 1, dtype=torch.float64))
    cutoffs = edges[:, None] / (ANALYSIS_RATE / 2)
    low_passes = cutoffs * torch.sinc(cutoffs * (torch.arange(_TAPS) - _TAPS // 2))
    window = torch.hamming_window(_TAPS, periodic=False, dtype=torch.float64)
    return (low_passes.diff(dim=0) * window).float()


class SincFrontEnd(nn.Module):
    """Waveforms [batch, samples] to band envelopes [batch, 1, bands, (samples - 128) // 3]."""

    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("filters", sinc_filters()[:, None], persistent=False)
        self.norm = nn.BatchNorm2d(1)

    def forward(self, waveforms: Tensor) -> Tensor:
        bands = functional.conv1d(waveforms[:, None], self.filters)[:, None]
        return functional.selu(self.norm(functional.max_pool2d(bands.abs(), POOLING)))


class ResidualBlock(nn.Module):
    """[batch, inputs, bands, frames] to [batch, outputs, bands, frames // 3]."""

    def __init__(self, inputs: int, outputs: int, *, project: bool) -> None:
        super().__init__()
        # The first convolution adds a band and the second takes it away.
        self.first = nn.Conv2d(inputs, outputs, (2, 3), padding=(1, 1))
        self.norm = nn.BatchNorm2d(outputs)
        self.second = nn.Conv2d(outputs, outputs, (2, 3), padding=(0, 1))
        self.shortcut = nn.Conv2d(inputs, outputs, (1, 3), padding=(0, 1)) if project else None

    def forward(self, features: Tensor) -> Tensor:
        residual = self.second(functional.selu(self.norm(self.first(features))))
        shortcut = features if self.shortcut is None else self.shortcut(features)
        return functional.max_pool2d(residual + shortcut, (1, POOLING))


def build_encoder(widths: Sequence[int], *, project_input: bool) -> nn.Sequential:
    """One block per width. Without `project_input`, the lone input channel is its own shortcut."""
    return nn.Sequential(
        ResidualBlock(1, widths[0], project=project_input),
        *(ResidualBlock(a, b, project=a != b) for a, b in pairwise(widths)),
    )


def spectral_nodes(encoded: Tensor) -> Tensor:
    """[batch, channels, bands, frames] to one node per band, [batch, bands, channels]."""
    return encoded.abs().amax(dim=3).mT


def temporal_nodes(encoded: Tensor) -> Tensor:
    """[batch, channels, bands, frames] to one node per frame, [batch, frames, channels]."""
    return encoded.abs().amax(dim=2).mT

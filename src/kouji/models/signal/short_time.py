"""A short-time Fourier transform and its inverse, made of two small matrix products.

ONNX Runtime's own transform and one dense matrix would each cost as much as a whole network here.
Splitting 512 points into 32 × 16, as Cooley and Tukey do, takes an eighth of the dense work. Bins
lie half a step off the usual grid, so a real signal has exactly 256 with no special cases. They
come out shuffled, some as their negative-frequency twins: `frequencies` says which is where.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

_OVERLAP = 4  # windows over each sample
_ROWS, _GROUPS = 32, 16


class ShortTimeFourier(nn.Module):
    """Hann-windowed frames. Spectra are (real, imaginary), each [batch, bins, steps]."""

    window: Tensor
    across_rows: Tensor
    across_columns: Tensor

    def __init__(self, size: int) -> None:
        """`size` is the window's, in samples: a multiple of 32."""
        super().__init__()
        self.size, self.step, self.bins = size, size // _OVERLAP, size // 2
        self.overhang = (size - self.step) // 2  # samples that a frame reaches beyond its step
        self._columns = columns = size // _ROWS  # Sample n is at row n // columns.
        # Cycles per sample, [group, bin in group].
        cycles = (
            torch.arange(_GROUPS)[:, None] + 0.5 + _ROWS * torch.arange(columns)
        ).double() / size
        self.frequencies = (cycles - cycles.round()).flatten()  # [bins], in -0.5 to 0.5

        angle = -2 * math.pi * cycles[:, :1] * columns * torch.arange(_ROWS)
        across_rows = torch.stack([angle.cos(), angle.sin()], dim=1).reshape(-1, _ROWS)
        angle = -2 * math.pi * cycles[:, :, None] * torch.arange(columns)
        to_real = torch.cat([angle.cos(), -angle.sin()], dim=2)
        to_imaginary = torch.cat([angle.sin(), angle.cos()], dim=2)
        across_columns = torch.cat([to_real, to_imaginary], dim=1)
        self.register_buffer("window", torch.hann_window(size)[:, None], persistent=False)
        self.register_buffer("across_rows", across_rows.float(), persistent=False)
        self.register_buffer("across_columns", across_columns.float(), persistent=False)

    def forward(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """`samples` is [batch, steps * step + 2 * overhang]."""
        batch = samples.shape[0]
        blocks = samples.reshape(batch, -1, self.step).transpose(1, 2)
        shifted = [blocks[:, :, lag : lag + 1 - _OVERLAP or None] for lag in range(_OVERLAP)]
        frames = (torch.cat(shifted, dim=1) * self.window).reshape(batch, _ROWS, -1)
        halfway = (self.across_rows @ frames).reshape(batch, _GROUPS, 2 * self._columns, -1)
        real, imaginary = (self.across_columns @ halfway).split(self._columns, dim=2)
        return real.reshape(batch, self.bins, -1), imaginary.reshape(batch, self.bins, -1)

    def inverse(self, real: Tensor, imaginary: Tensor) -> Tensor:
        """Overlap-add to [batch, steps * step], without the overhangs."""
        batch = real.shape[0]
        parts = [part.reshape(batch, _GROUPS, self._columns, -1) for part in (real, imaginary)]
        halfway = self.across_columns.transpose(1, 2) @ torch.cat(parts, dim=2)
        frames = self.across_rows.T @ halfway.reshape(batch, 2 * _GROUPS, -1)
        # Four overlapping squared Hann windows sum to 1.5.
        windowed = frames.reshape(batch, self.size, -1) * (self.window / (1.5 * self.bins))
        delayed = [
            functional.pad(quarter, (lag, _OVERLAP - 1 - lag))
            for lag, quarter in enumerate(windowed.split(self.step, 1))
        ]
        blocks = sum(delayed[1:], start=delayed[0])
        return blocks.transpose(1, 2).reshape(batch, -1)[:, self.overhang : -self.overhang]

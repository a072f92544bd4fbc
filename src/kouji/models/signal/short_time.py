"""A short-time Fourier transform and its inverse, made of two small matrix products.

ONNX Runtime's own transform and one dense matrix would each cost as much as a whole network here.
Splitting 512 points into 32 × 16, as Cooley and Tukey do, takes an eighth of the dense work. Bins
lie half a step off the usual grid, so a real signal has exactly 256 with no special cases. They
come out shuffled, some as their negative-frequency twins: `FREQUENCIES` says which is where.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WINDOW, STEP, BINS = 512, 128, 256
OVERHANG = (WINDOW - STEP) // 2  # samples that a frame reaches beyond its step, on each side
_OVERLAP = WINDOW // STEP
_ROWS, _COLUMNS, _GROUPS = 32, 16, 16  # Sample n is at row n // 16, column n % 16.

# Cycles per sample, [group, bin in group].
_CYCLES = (torch.arange(_GROUPS)[:, None] + 0.5 + _ROWS * torch.arange(_COLUMNS)).double() / WINDOW
FREQUENCIES = (_CYCLES - _CYCLES.round()).flatten()  # [BINS], in -0.5 to 0.5


class ShortTimeFourier(nn.Module):
    """Hann-windowed frames. Spectra are (real, imaginary), each [batch, BINS, steps]."""

    window: Tensor
    across_rows: Tensor
    across_columns: Tensor

    def __init__(self) -> None:
        super().__init__()
        angle = -2 * math.pi * _CYCLES[:, :1] * _COLUMNS * torch.arange(_ROWS)
        across_rows = torch.stack([angle.cos(), angle.sin()], dim=1).reshape(-1, _ROWS)
        angle = -2 * math.pi * _CYCLES[:, :, None] * torch.arange(_COLUMNS)
        to_real = torch.cat([angle.cos(), -angle.sin()], dim=2)
        to_imaginary = torch.cat([angle.sin(), angle.cos()], dim=2)
        across_columns = torch.cat([to_real, to_imaginary], dim=1)
        self.register_buffer("window", torch.hann_window(WINDOW)[:, None], persistent=False)
        self.register_buffer("across_rows", across_rows.float(), persistent=False)
        self.register_buffer("across_columns", across_columns.float(), persistent=False)

    def forward(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """`samples` is [batch, steps * STEP + 2 * OVERHANG]."""
        batch = samples.shape[0]
        blocks = samples.reshape(batch, -1, STEP).transpose(1, 2)
        shifted = [blocks[:, :, lag : lag + 1 - _OVERLAP or None] for lag in range(_OVERLAP)]
        frames = (torch.cat(shifted, dim=1) * self.window).reshape(batch, _ROWS, -1)
        halfway = (self.across_rows @ frames).reshape(batch, _GROUPS, 2 * _COLUMNS, -1)
        real, imaginary = (self.across_columns @ halfway).split(_COLUMNS, dim=2)
        return real.reshape(batch, BINS, -1), imaginary.reshape(batch, BINS, -1)

    def inverse(self, real: Tensor, imaginary: Tensor) -> Tensor:
        """Overlap-add to [batch, steps * STEP], without the overhangs."""
        batch = real.shape[0]
        parts = [part.reshape(batch, _GROUPS, _COLUMNS, -1) for part in (real, imaginary)]
        halfway = self.across_columns.transpose(1, 2) @ torch.cat(parts, dim=2)
        frames = self.across_rows.T @ halfway.reshape(batch, 2 * _GROUPS, -1)
        # Four overlapping squared Hann windows sum to 1.5.
        quarters = (frames.reshape(batch, WINDOW, -1) * (self.window / (1.5 * BINS))).split(STEP, 1)
        delayed = [
            functional.pad(quarter, (lag, _OVERLAP - 1 - lag))
            for lag, quarter in enumerate(quarters)
        ]
        blocks = sum(delayed[1:], start=delayed[0])
        return blocks.transpose(1, 2).reshape(batch, -1)[:, OVERHANG:-OVERHANG]

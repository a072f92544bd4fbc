"""Changes of bandwidth and rate that gradients pass through. Segments are [batch, samples]."""

import torch
from torch import Tensor

_TRANSITION_HZ = 400
_FULL_BAND = 0.9  # of Nyquist, above which every recording's own filter rolls off


def low_pass(segments: Tensor, bandwidth: Tensor, rate: int) -> Tensor:
    """Remove what lies above each segment's `bandwidth` [batch], in Hz."""
    hertz = torch.fft.rfftfreq(segments.shape[1], 1 / rate, device=segments.device)
    gain = ((bandwidth[:, None] - hertz) / _TRANSITION_HZ).clamp(0, 1)
    filtered = torch.fft.irfft(torch.fft.rfft(segments) * gain, segments.shape[1])
    return filtered.where(bandwidth[:, None] < _FULL_BAND * rate / 2, segments)


def resample(segments: Tensor, from_rate: int, to_rate: int) -> Tensor:
    if from_rate == to_rate:
        return segments
    length = segments.shape[1] * to_rate // from_rate
    return torch.fft.irfft(torch.fft.rfft(segments, norm="forward"), length, norm="forward")

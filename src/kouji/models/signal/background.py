"""A recording's steady noise. Added to the decoder's output in training, it need not be learnt."""

import torch
from torch import Tensor
from torch.nn import functional

from kouji.models.signal.spectrogram import power_spectrogram

_HANN_POWER = 3 / 8
_QUIET_FRAMES = 6  # as many as `prepare` keeps before the speech
_ALLOWANCE = 1.5  # of power, since the quietest frames understate the noise


def background_like(samples: Tensor, mask: Tensor, length: int) -> Tensor:
    """Fresh noise [batch, length] with the spectrum of the quietest frames of each clip.

    The clips are [batch, frames * hop], with a mask [batch, frames, 1].
    """
    hop = samples.shape[1] // mask.shape[1]
    power = power_spectrogram(samples, 2 * hop, hop) / (_HANN_POWER * 2 * hop)
    loudness = power.sum(-1, keepdim=True).masked_fill(mask == 0, torch.inf)
    quietest = loudness.topk(min(_QUIET_FRAMES, mask.shape[1]), dim=1, largest=False).indices
    floor = _ALLOWANCE * power.take_along_dim(quietest, dim=1).mean(1, keepdim=True)
    gain = functional.interpolate(floor, length // 2 + 1, mode="linear", align_corners=True).sqrt()
    white = torch.randn(len(samples), length, device=samples.device)
    return torch.fft.irfft(torch.fft.rfft(white) * gain.squeeze(1), length)

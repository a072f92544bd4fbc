"""A very small network over the texture of the mel spectrum, up to 7.4 kHz.

Trained on labels, it learns the voices of its fakes. It is meant to be taught by a classifier on
Whisper's features, whose input it shares.
"""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio.spectrum import mel_filters
from kouji.files import Record
from kouji.models.limits import Count
from kouji.models.precision import full_precision

_FFT_SIZE, _HOP, _BANDS = 400, 160, 80  # Whisper's own.
_HEARD_BANDS = 78  # The top two tell only whether a recording was ever resampled.
_FLOOR = 1e-6  # Of the mean power in a band. What is fainter belongs to the room.


class MelConfig(Record, frozen=True, tag="mel", tag_field="kind"):
    width: Count

    def build(self) -> MelNet:
        return MelNet(self)


_filters = cache(mel_filters)


def log_mel(waveforms: Tensor) -> Tensor:
    """[batch, samples] to [batch, frames, bands], as Whisper hears speech of an ordinary level."""
    with full_precision(waveforms):
        padded = functional.pad(waveforms, (_FFT_SIZE // 2, _FFT_SIZE // 2))
        window = torch.hann_window(_FFT_SIZE, device=waveforms.device)
        spectra = torch.fft.rfft(padded.unfold(1, _FFT_SIZE, _HOP) * window)
        mel = (spectra * spectra.conj()).real @ waveforms.new_tensor(_filters(_FFT_SIZE, _BANDS))
        level = mel.mean((1, 2), keepdim=True) + 1e-20
        return (mel / level + _FLOOR).log10() / 4 + 0.6


class MelNet(nn.Module):
    """Waveforms [batch, samples] of any length to logits [batch, 2], averaged over time."""

    def __init__(self, config: MelConfig) -> None:
        super().__init__()
        self.first = nn.Linear(3 * _HEARD_BANDS, config.width)
        self.second = nn.Linear(2 * config.width, config.width)
        self.output = nn.Linear(2 * config.width, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        return self.judge(log_mel(waveforms))

    def judge(self, mel: Tensor) -> Tensor:
        mel = mel[..., :_HEARD_BANDS]
        before, now, after = mel[:, :-2], mel[:, 1:-1], mel[:, 2:]
        # The level, slope and bend of each band, brought to about one size.
        shapes = torch.cat([2 * now, 4 * (after - before), 4 * (2 * now - before - after)], dim=2)
        frames = functional.gelu(self.first(shapes))
        pairs = functional.gelu(self.second(frames.unfold(1, 2, 2).flatten(2)))
        return self.output(torch.cat([frames.mean(1), pairs.mean(1)], dim=1))

"""The network of detectors hardened with earlier releases, over the magnitude and phase of speech.

A vocoder's harmonics are steadier, or less coherent, than a larynx makes them. That shows in how
the phase moves from frame to frame and from bin to bin. Level and silence are taken out before the
first layer, so neither can be learnt.
"""

import math
from typing import Annotated

import torch
from msgspec import Meta
from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.detectors.layers import Residual, convolution, speech_weights
from kouji.models.limits import Count
from kouji.models.precision import full_precision

_FFT_SIZE, _HOP = 512, 128
_LONG, _SHORT = 512, 160  # Windows that resolve the harmonics, and the glottal pulses.
_LOWEST_BIN = 2  # 62 Hz
_VOICE_BINS = 128  # Up to 4 kHz: the band that sets the level, and that a telephone keeps.
_TIME_STRIDE, _BIN_STRIDE = 4, 16
_CHANNELS = 8


class SpectralConfig(Record, frozen=True, tag="spectral", tag_field="kind"):
    bins: Annotated[int, Meta(ge=_VOICE_BINS, le=240, multiple_of=_BIN_STRIDE)]  # 31.25 Hz each
    # What lies this many decibels under the mean power in a bin of speech belongs to the room.
    floor: float
    upper_floor: float  # The same at 8 kHz, where speech is fainter. It slopes there from 4 kHz.
    width: Count  # Channels of the first layers. Later ones have two and four times as many.

    def build(self) -> SpectralNet:
        return SpectralNet(self)


class PhaseFrontEnd(nn.Module):
    """Waveforms [batch, samples] to features [batch, 8, frames, bins] and weights [batch, frames].

    A frame's weight is near one in speech and near zero in a pause. Neither depends on the level.
    """

    windows: Tensor
    advance: Tensor
    floors: Tensor

    def __init__(self, config: SpectralConfig) -> None:
        super().__init__()
        windows = [
            functional.pad(torch.hann_window(size), [(_FFT_SIZE - size) // 2] * 2) / math.sqrt(size)
            for size in (_LONG, _SHORT)
        ]
        # With a bin to spare, for the differences.
        self.band = slice(_LOWEST_BIN - 1, _LOWEST_BIN + config.bins)
        bins = torch.arange(self.band.start, self.band.stop)
        upper = ((bins - _LOWEST_BIN) / _VOICE_BINS - 1).clamp(min=0)
        decibels = config.floor + upper * (config.upper_floor - config.floor)
        self.register_buffer("floors", 10 ** (-decibels / 10), persistent=False)
        self.register_buffer("windows", torch.stack(windows), persistent=False)
        # Undoes the turn that a tone at the centre of each bin makes in one hop.
        advance = torch.exp(-2j * math.pi * bins[1:] * _HOP / _FFT_SIZE)
        self.register_buffer("advance", advance, persistent=False)

    def forward(self, waveforms: Tensor) -> tuple[Tensor, Tensor]:
        spare = -waveforms.shape[1] % (_HOP * _TIME_STRIDE)
        padded = functional.pad(waveforms, (_FFT_SIZE // 2, _FFT_SIZE // 2 + spare))
        frames = padded.unfold(1, _FFT_SIZE, _HOP)
        # Each has a frame to spare too.
        long, short = (
            torch.fft.rfft(frames * window)[..., self.band].contiguous() for window in self.windows
        )
        long_power, short_power = ((s * s.conj()).real.contiguous() for s in (long, short))
        weights, level = speech_weights(long_power[:, 1:, : _VOICE_BINS + 1].mean(2))
        floor = self.floors * level[:, None, None]

        long_power, short_power = long_power + floor, short_power + floor
        sizes = torch.complex(*((p / floor).log() / 4 - 1 for p in (long_power, short_power)))
        # Of unit length, but fading to nothing at the floor, where phase means nothing.
        long, short = long * long_power.rsqrt(), short * short_power.rsqrt()
        frequency = long[:, 1:, 1:] * long[:, :-1, 1:].conj() * self.advance
        delays = [s[:, 1:, 1:] * s[:, 1:, :-1].conj() for s in (long, short)]
        # Stacked in pairs, and last, which is the layout that convolutions are fastest in.
        pairs = torch.stack([sizes[:, 1:, 1:], frequency, *delays], dim=3)
        return torch.view_as_real(pairs).flatten(3).permute(0, 3, 1, 2), weights


class SpectralNet(nn.Module):
    """Waveforms [batch, samples] of any length to logits [batch, 2], averaged over the speech."""

    def __init__(self, config: SpectralConfig) -> None:
        super().__init__()
        narrow, middle, wide = config.width, 2 * config.width, 4 * config.width
        self.front_end = PhaseFrontEnd(config)
        self.layers = nn.Sequential(
            convolution(_CHANNELS, narrow, (4, 4), stride=(2, 2)),
            convolution(narrow, narrow, stride=(1, 2)),
            convolution(narrow, middle, stride=(2, 2)),
            Residual(convolution(middle, middle)),
            convolution(middle, middle, stride=(1, 2)),
            # Joins the bands of each frame.
            convolution(middle, wide, (1, config.bins // _BIN_STRIDE), padding=(0, 0)),
            Residual(convolution(wide, wide, (3, 1), padding=(1, 0))),
            Residual(convolution(wide, wide, (3, 1), padding=(1, 0))),
        )
        self.output = nn.Linear(wide, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        with full_precision(waveforms):
            features, weights = self.front_end(waveforms)
        frames = self.layers(features).squeeze(3).float()
        with full_precision(frames):
            weights = functional.avg_pool1d(weights[:, None], _TIME_STRIDE)
            return self.output((frames * weights).sum(2) / weights.sum(2))

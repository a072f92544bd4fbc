"""A small convolutional network over the harmonics of a voice, taken one by one.

A larynx makes each pulse much like the last, so its harmonics keep step with each other, in phases
that follow from the shape of the mouth. Vocoders get the harmonics' sizes right and let their
phases wander, or else hold them too still.
"""

from typing import Annotated

import torch
from msgspec import Meta
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio import ANALYSIS_RATE
from kouji.files import Record
from kouji.models.detectors.layers import Residual, convolution, speech_weights
from kouji.models.detectors.periods import PERIODS, frames_of_periods, track_periods
from kouji.models.limits import Count
from kouji.models.precision import full_precision

_FLOOR = 1e-4  # Of the mean power in a bin of speech. What is fainter belongs to the room.
_CHANNELS = 20
_LOW_HARMONICS = 12  # Strong enough to tell when a pulse comes.


class HarmonicConfig(Record, frozen=True, tag="harmonic", tag_field="kind"):
    harmonics: Annotated[int, Meta(ge=16, le=40, multiple_of=4)]
    width: Count  # Channels of the first layers. Later ones have twice as many.

    def build(self) -> HarmonicNet:
        return HarmonicNet(self)


def _earlier(values: Tensor) -> Tensor:
    """Those of the frame before, along axis 1. The first frame gets the second's."""
    return torch.cat([values[:, :2][:, -1:], values[:, :-1]], dim=1)


def _steps(phasors: Tensor) -> Tensor:
    """The turn from each harmonic to the next."""
    return phasors[..., 1:] * phasors[..., :-1].conj()


def _centred(steps: Tensor) -> Tensor:
    """Less the turn that all share, which tells only where in the frame a pulse lies."""
    shared = steps.sum(2, keepdim=True)
    return steps * (shared / (shared.abs() + 1e-3)).conj()


def _turned_back(phasors: Tensor, angles: Tensor) -> Tensor:
    return phasors * torch.complex(angles.cos(), -angles.sin())


def _minimum_phase(log_powers: Tensor) -> Tensor:
    """The phase that a tube with these resonances gives to each harmonic."""
    cepstrum = torch.fft.irfft(torch.cat([log_powers[..., :1] - 2, log_powers], dim=2))
    size = cepstrum.shape[2]
    return torch.fft.rfft(cepstrum[..., : size // 2], size).imag[..., 1:].contiguous()


def harmonic_features(waveforms: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """[batch, samples] to features [batch, 20, frames, count] and weights [batch, frames].

    Neither depends on the level.
    """
    periods, periodicity = track_periods(waveforms)
    frames = frames_of_periods(waveforms, periods)
    spectra = torch.fft.rfft(frames * torch.hann_window(frames.shape[2], device=frames.device))
    # [batch, frames, 4, harmonics], with one to spare for the steps.
    bins = spectra[..., PERIODS // 2 :][..., : PERIODS * (count + 1)]
    bins = bins.unflatten(2, (-1, PERIODS)).mT.contiguous()
    powers = (bins * bins.conj()).real.contiguous()
    weights, level = speech_weights(powers.mean((2, 3)))
    floor = _FLOOR * level[:, None, None, None]
    gap, below, size, above = (powers / floor + 1).log().unbind(2)
    # A clean harmonic has unit length. One in noise, or at the floor, has less.
    phasors = bins * (powers.sum(2, keepdim=True) / 1.5 + floor).rsqrt()
    harmonic = phasors[:, :, 2]
    steps, advance = _steps(harmonic), harmonic * _earlier(harmonic).conj()
    delay = _steps(advance[..., : _LOW_HARMONICS + 1]).sum(2, keepdim=True).angle()
    numbers = torch.arange(1, count + 2, device=frames.device)
    phases = [
        # How each swells and bends within the frame,
        *(phasors[:, :, side] * harmonic.conj() for side in (0, 1, 3)),
        # the shape of the pulse, at the lips and at the glottis,
        _centred(steps),
        _centred(_steps(_turned_back(harmonic, _minimum_phase(size)))),
        # and how that shape changes from frame to frame.
        _centred(steps * _earlier(steps).conj()),
        _turned_back(advance, delay * numbers),
    ]
    sizes = [
        size / 6 - 1,
        (size - gap) / 3,
        (size - _earlier(size)) / 2,
        (above - below) / 2,
        ANALYSIS_RATE / 3000 / periods[..., None] * numbers - 1,
        periodicity[..., None].expand_as(size),
    ]
    pairs = phases + [torch.complex(*sizes[at : at + 2]) for at in range(0, len(sizes), 2)]
    # Stacked in pairs, and last, which is the layout that convolutions are fastest in.
    stacked = torch.stack([pair[..., :count] for pair in pairs], dim=3)
    return torch.view_as_real(stacked).flatten(3).permute(0, 3, 1, 2), weights


class HarmonicNet(nn.Module):
    """Waveforms [batch, samples] of any length to logits [batch, 2], averaged over the speech."""

    def __init__(self, config: HarmonicConfig) -> None:
        super().__init__()
        narrow, wide = config.width, 2 * config.width
        self._harmonics = config.harmonics
        self.layers = nn.Sequential(
            convolution(_CHANNELS, narrow, (1, 1), padding=(0, 0)),
            convolution(narrow, narrow, stride=(1, 2)),
            convolution(narrow, wide, stride=(2, 2)),
            Residual(convolution(wide, wide)),
            convolution(wide, wide, stride=(1, 2)),
            Residual(convolution(wide, wide)),
        )
        self.output = nn.Linear(wide, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        with full_precision(waveforms):
            features, weights = harmonic_features(waveforms, self._harmonics)
        frames = self.layers(features).float().mean(3)
        with full_precision(frames):
            weights = functional.avg_pool1d(weights[:, None], 3, 2, 1)
            return self.output((frames * weights).sum(2) / weights.sum(2))

"""A decoder that filters a pulse train and white noise, so that no layer runs at sample rate."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio.spec import AudioSpec
from kouji.files import Record
from kouji.models.interface import Mask, Mean, masked_mean
from kouji.models.layers.convnext import ConvNeXtConfig, start_near_zero
from kouji.models.limits import Count
from kouji.models.precision import full_precision
from kouji.models.signal.pitch import standardise_pitch
from kouji.models.signal.short_time import ShortTimeFourier

_STEPS_A_FRAME = 2
_WARP_HZ = 1500  # Bands are evenly spaced well below this, and logarithmically well above.
_BUZZ_MARGIN = 2.5  # nepers, 22 dB: how far under the noise an unvoiced frame's harmonics belong


class _Filters(NamedTuple):
    """Each [batch, bands, steps]."""

    harmonic: Tensor  # log gain of the pulse train
    aperiodic: Tensor  # log gain of the noise
    extra_phase: Tensor  # radians, added to the minimum phase


class SourceFilterConfig(Record, frozen=True, tag="source-filter", tag_field="kind"):
    network: ConvNeXtConfig
    bands: Count

    def build(self, latent_width: int, voice_width: int, audio: AudioSpec) -> SourceFilterDecoder:
        return SourceFilterDecoder(self, latent_width, voice_width, audio)


class SourceFilterDecoder(nn.Module):
    """Predicts, twice a frame, each band's harmonic gain, noise gain and extra phase."""

    edge_frames = 1  # At each end of a segment, where too few windows overlap to judge it by.
    to_bins: Tensor
    to_phase: Tensor

    def __init__(
        self, config: SourceFilterConfig, latent_width: int, voice_width: int, audio: AudioSpec
    ) -> None:
        super().__init__()
        self._bands, self._audio, self.noise_width = config.bands, audio, audio.hop
        outputs = _STEPS_A_FRAME * 3 * config.bands
        self.network = config.network.build(latent_width + 1, outputs, voice_width)
        start_near_zero(self.network.output)
        self.transform = ShortTimeFourier(2 * audio.hop)
        frequencies = self.transform.frequencies
        to_bins = _band_shapes(frequencies, config.bands, audio.rate)
        minimum_phase = _minimum_phase(frequencies, config.bands, audio.rate)
        to_phase = torch.cat([minimum_phase, frequencies.sign()[:, None] * to_bins], 1)
        self.register_buffer("to_bins", to_bins.float(), persistent=False)
        self.register_buffer("to_phase", to_phase.float(), persistent=False)

    def forward(
        self, latent: Tensor, pitch: Tensor | None, noise: Tensor, mask: Mask, voice: Tensor
    ) -> Tensor:
        """The noise is white, one value for each sample."""
        assert pitch is not None, "VitsConfig pairs this decoder only with a prior that has pitch"
        return self._render(self._filters(latent, pitch, mask, voice), pitch, noise)

    def reconstruct(
        self, latent: Tensor, pitch: Tensor, voiced: Tensor, mask: Tensor, voice: Tensor
    ) -> tuple[Tensor, dict[str, Mean]]:
        filters = self._filters(latent, pitch, mask, voice)
        # Spectral losses prefer steady pulses to noise everywhere, which makes fricatives buzz
        # and pauses hum. Frames next to voiced ones are spared, as trackers miss the edges.
        unvoiced = 1 - functional.max_pool1d(voiced.transpose(1, 2), 3, stride=1, padding=1)
        excess = (filters.harmonic - filters.aperiodic.detach() + _BUZZ_MARGIN).relu()
        by_frame = excess.mean(1).unflatten(1, (-1, _STEPS_A_FRAME)).mean(2, keepdim=True)
        buzz = masked_mean(by_frame * unvoiced.transpose(1, 2), mask)
        noise = torch.randn_like(pitch.expand(-1, -1, self.noise_width))
        return self._render(filters, pitch, noise), {"buzz": buzz}

    def _filters(self, latent: Tensor, pitch: Tensor, mask: Mask, voice: Tensor) -> _Filters:
        controls = self.network(torch.cat([latent, standardise_pitch(pitch)], -1), mask, voice)
        by_step = controls.reshape(controls.shape[0], -1, 3 * self._bands).transpose(1, 2)
        harmonic, aperiodic, extra_phase = by_step.split(self._bands, dim=1)
        # Offset to start near the level of speech, and capped against overflow.
        return _Filters(
            (2 * harmonic - 5).clamp(max=1), (2 * aperiodic - 6.5).clamp(max=1), extra_phase
        )

    def _render(self, filters: _Filters, pitch: Tensor, noise: Tensor) -> Tensor:
        harmonic, aperiodic, extra_phase = filters
        with full_precision(harmonic):
            harmonic_gain = (self.to_bins @ harmonic).exp()
            noise_gain = (self.to_bins @ aperiodic).exp()
            # Detached: the gains answer to the magnitudes alone, and the extra phase to the rest.
            phase = self.to_phase @ torch.cat([harmonic.detach(), extra_phase], dim=1)
            cosine, sine = phase.cos(), phase.sin()

            overhang = self.transform.overhang
            pulses = pulse_train(pitch.squeeze(-1), self._audio, overhang)
            pulse_real, pulse_imaginary = self.transform(pulses)
            hiss = functional.pad(noise.flatten(1), (overhang, overhang))
            hiss_real, hiss_imaginary = self.transform(hiss)
            real = pulse_real * cosine - pulse_imaginary * sine
            imaginary = pulse_real * sine + pulse_imaginary * cosine
            return self.transform.inverse(
                harmonic_gain * real + noise_gain * hiss_real,
                harmonic_gain * imaginary + noise_gain * hiss_imaginary,
            )


def pulse_train(pitch: Tensor, audio: AudioSpec, overhang: int = 0) -> Tensor:
    """All harmonics below Nyquist, equally strong and of unit power in all.

    From Hz at frame centres [batch, frames] to [batch, frames * hop + 2 * overhang].
    """
    first, last, hop = pitch[:, :1], pitch[:, -1:], audio.hop
    knots = torch.cat([first, first, pitch, last, last], dim=1).unsqueeze(-1) / audio.rate
    start, rise = knots[:, :-1], knots[:, 1:] - knots[:, :-1]  # cycles per sample
    # Whole cycles are dropped frame by frame, or float32 would lose the phase of a long clip.
    cycles = (start + rise / 2) * hop
    cycles = cycles - cycles.round()
    sample = torch.arange(hop, device=pitch.device, dtype=pitch.dtype)
    phase = (cycles.cumsum(1) - cycles) + start * sample + rise * (sample.square() / (2 * hop))
    half_angle = (phase - phase.round()) * math.pi
    # The Dirichlet kernel sums the cosines in closed form; the offset steps round its 0 / 0.
    half_angle = half_angle.abs() + 1e-6
    twice_harmonics = 2 * (0.5 / knots[:, :-1].maximum(knots[:, 1:])).floor()
    kernel = ((twice_harmonics + 1) * half_angle).sin() / half_angle.sin()
    pulses = (kernel - 1) * twice_harmonics.rsqrt()
    spare = hop + hop // 2 - overhang
    return pulses.flatten(1)[:, spare:-spare]


def _band_shapes(frequencies: Tensor, bands: int, rate: int) -> Tensor:
    """Overlapping triangles that sum to one, [frequencies, bands]."""
    warped = (frequencies.abs() * rate / _WARP_HZ).log1p()
    place = warped / math.log1p(rate / 2 / _WARP_HZ) * (bands - 1)
    return (1 - (place[:, None] - torch.arange(bands)).abs()).clamp(min=0)


def _minimum_phase(frequencies: Tensor, bands: int, rate: int) -> Tensor:
    """The phase [frequencies, bands] that a vocal tract would have, for each band's log gain."""
    window = 2 * len(frequencies)
    shapes = _band_shapes(torch.fft.rfftfreq(window, dtype=torch.float64), bands, rate)
    quefrency = torch.arange(1, window // 2)
    cepstra = torch.fft.irfft(shapes, dim=0)[quefrency]
    return -2 * (2 * math.pi * frequencies[:, None] * quefrency).sin() @ cepstra

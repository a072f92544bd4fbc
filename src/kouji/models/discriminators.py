"""Discriminators: small ones that a CPU can afford, and the published period and scale ones."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm, weight_norm

from kouji.files import Record
from kouji.models.spectrogram import power_spectrogram


class Discriminator(nn.Module):
    """Samples [batch, samples] to every layer's output; the last is the verdict."""

    def __init__(
        self, layers: Iterable[nn.Conv2d], norm: Callable[[nn.Module], nn.Module] = weight_norm
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(norm(layer) for layer in layers)

    def picture(self, samples: Tensor) -> Tensor:
        """What the layers look at, [batch, height, width]."""
        raise NotImplementedError

    def forward(self, samples: Tensor) -> list[Tensor]:
        # Strides that say "channels last", which a one-channel image cannot get by conversion.
        hidden = self.picture(samples).contiguous().unsqueeze(-1).permute(0, 3, 1, 2)
        outputs = []
        for layer in self.layers[:-1]:
            hidden = functional.leaky_relu(layer(hidden), 0.1)
            outputs.append(hidden)
        return [*outputs, self.layers[-1](hidden)]


def _layer(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int], groups: int = 1
) -> nn.Conv2d:
    padding = kernel[0] // 2, kernel[1] // 2
    return nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups)


class SpectrogramDiscriminator(Discriminator):
    def __init__(self, fft_size: int) -> None:
        super().__init__(
            [
                _layer(1, 16, (3, 5), (1, 2)),
                _layer(16, 32, (3, 5), (2, 2)),
                _layer(32, 32, (3, 3), (1, 2)),
                _layer(32, 32, (3, 3), (1, 1)),
                _layer(32, 1, (3, 3), (1, 1)),
            ]
        )
        self._fft_size = fft_size

    def picture(self, samples: Tensor) -> Tensor:
        power = power_spectrogram(samples, self._fft_size, self._fft_size // 4)
        return (power + 1e-6).log() / 6 + 1


class WaveformDiscriminator(Discriminator):
    def __init__(self) -> None:
        super().__init__(
            [
                _layer(1, 32, (1, 31), (1, 4)),
                _layer(32, 64, (1, 9), (1, 4)),
                _layer(64, 96, (1, 9), (1, 4)),
                _layer(96, 96, (1, 5), (1, 1)),
                _layer(96, 1, (1, 3), (1, 1)),
            ]
        )

    def picture(self, samples: Tensor) -> Tensor:
        # Companded, so that quiet consonants count as much as loud vowels.
        return torch.asinh(samples * 40).unsqueeze(1)


class PeriodDiscriminator(Discriminator):
    """Judges every `period`th sample, at each offset alike."""

    def __init__(self, period: int) -> None:
        widths = pairwise([1, 32, 128, 512, 1024])
        strided = [_layer(inputs, outputs, (1, 5), (1, 3)) for inputs, outputs in widths]
        super().__init__(
            [*strided, _layer(1024, 1024, (1, 5), (1, 1)), _layer(1024, 1, (1, 3), (1, 1))]
        )
        self._period = period

    def picture(self, samples: Tensor) -> Tensor:
        whole = functional.pad(samples, (0, -samples.shape[1] % self._period), mode="reflect")
        return whole.unflatten(1, (-1, self._period)).transpose(1, 2)


class _ScaleLayer(NamedTuple):
    width: int
    kernel: int
    stride: int
    groups: int


class ScaleDiscriminator(Discriminator):
    """Judges the waveform, after halving its rate some number of times."""

    def __init__(
        self,
        plan: list[_ScaleLayer],
        halvings: int = 0,
        norm: Callable[[nn.Module], nn.Module] = weight_norm,
    ) -> None:
        inputs = [1, *(layer.width for layer in plan)]
        layers = [
            _layer(before, width, (1, kernel), (1, stride), groups)
            for before, (width, kernel, stride, groups) in zip(inputs, plan, strict=False)
        ]
        super().__init__([*layers, _layer(inputs[-1], 1, (1, 3), (1, 1))], norm)
        self._halvings = halvings

    def picture(self, samples: Tensor) -> Tensor:
        picture = samples.unsqueeze(1)
        for _ in range(self._halvings):
            picture = functional.avg_pool1d(picture, kernel_size=4, stride=2, padding=2)
        return picture


class SpectrogramDiscriminatorConfig(Record, frozen=True, tag="spectrogram", tag_field="kind"):
    fft_size: int

    def build(self) -> Discriminator:
        return SpectrogramDiscriminator(self.fft_size)


class WaveformDiscriminatorConfig(Record, frozen=True, tag="waveform", tag_field="kind"):
    def build(self) -> Discriminator:
        return WaveformDiscriminator()


class PeriodDiscriminatorConfig(Record, frozen=True, tag="period", tag_field="kind"):
    period: int

    def build(self) -> Discriminator:
        return PeriodDiscriminator(self.period)


class VitsScaleConfig(Record, frozen=True, tag="vits-scale", tag_field="kind"):
    def build(self) -> Discriminator:
        widths, kernels = (16, 64, 256, 1024, 1024, 1024), (15, 41, 41, 41, 41, 5)
        strides, groups = (1, 4, 4, 4, 4, 1), (1, 4, 16, 64, 256, 1)
        return ScaleDiscriminator(list(map(_ScaleLayer, widths, kernels, strides, groups)))


class HifiGanScaleConfig(Record, frozen=True, tag="hifi-gan-scale", tag_field="kind"):
    halvings: int

    def build(self) -> Discriminator:
        widths, kernels = (128, 128, 256, 512, 1024, 1024, 1024), (15, 41, 41, 41, 41, 41, 5)
        strides, groups = (1, 2, 2, 4, 4, 1, 1), (1, 4, 16, 16, 16, 16, 1)
        plan = list(map(_ScaleLayer, widths, kernels, strides, groups))
        norm = weight_norm if self.halvings else spectral_norm
        return ScaleDiscriminator(plan, self.halvings, norm)


DiscriminatorConfig = (
    SpectrogramDiscriminatorConfig
    | WaveformDiscriminatorConfig
    | PeriodDiscriminatorConfig
    | VitsScaleConfig
    | HifiGanScaleConfig
)

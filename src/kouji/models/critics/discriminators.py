"""Small discriminators that a CPU can afford: on log spectrograms, and on the waveform."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

from kouji.files import Record
from kouji.models.critics.published_discriminators import (
    HifiGanScaleConfig,
    PeriodConfig,
    VitsScaleConfig,
)
from kouji.models.limits import Count, Even
from kouji.models.signal.spectrogram import power_spectrogram


class Discriminator(nn.Module):
    """Samples [batch, samples] to every layer's output; the last is the verdict."""

    def __init__(self, layers: Iterable[nn.Conv2d]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(weight_norm(layer) for layer in layers)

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
    inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]
) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel[0] // 2, kernel[1] // 2))


class SpectrogramDiscriminator(Discriminator):
    def __init__(self, fft_size: int, width: int) -> None:
        super().__init__(
            [
                _layer(1, width // 2, (3, 5), (1, 2)),
                _layer(width // 2, width, (3, 5), (2, 2)),
                _layer(width, width, (3, 3), (1, 2)),
                _layer(width, width, (3, 3), (1, 1)),
                _layer(width, 1, (3, 3), (1, 1)),
            ]
        )
        self._fft_size = fft_size

    def picture(self, samples: Tensor) -> Tensor:
        power = power_spectrogram(samples, self._fft_size, self._fft_size // 4)
        return (power + 1e-6).log() / 6 + 1


class WaveformDiscriminator(Discriminator):
    def __init__(self, matches_features: bool) -> None:
        super().__init__(
            [
                _layer(1, 32, (1, 31), (1, 4)),
                _layer(32, 64, (1, 9), (1, 4)),
                _layer(64, 96, (1, 9), (1, 4)),
                _layer(96, 96, (1, 5), (1, 1)),
                _layer(96, 1, (1, 3), (1, 1)),
            ]
        )
        self.matches_features = matches_features

    def picture(self, samples: Tensor) -> Tensor:
        # Companded, so that quiet consonants count as much as loud vowels.
        return torch.asinh(samples * 40).unsqueeze(1)


class SpectrogramDiscriminatorConfig(Record, frozen=True, tag="spectrogram", tag_field="kind"):
    fft_size: Count
    width: Even = 32

    def build(self) -> Discriminator:
        return SpectrogramDiscriminator(self.fft_size, self.width)


class WaveformDiscriminatorConfig(Record, frozen=True, tag="waveform", tag_field="kind"):
    match_features: bool = True  # A pulse train is out of phase with the recording, so cannot.

    def build(self) -> Discriminator:
        return WaveformDiscriminator(self.match_features)


DiscriminatorConfig = (
    SpectrogramDiscriminatorConfig
    | WaveformDiscriminatorConfig
    | PeriodConfig
    | VitsScaleConfig
    | HifiGanScaleConfig
)

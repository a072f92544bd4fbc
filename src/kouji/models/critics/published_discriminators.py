"""The period and scale discriminators of HiFi-GAN and VITS.

Each takes samples [batch, samples] and gives every layer's output; the last is the verdict.
"""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from kouji.files import Record
from kouji.models.layers.convolution import Conv
from kouji.models.limits import Count, Whole


class _Layers(nn.ModuleList):
    """Convolutions of a waveform [batch, samples], closed by one that gives the verdict."""

    def __init__(
        self,
        widths: Sequence[int],
        kernels: Sequence[int],
        strides: Sequence[int],
        groups: Sequence[int],
        spectral: bool = False,
    ) -> None:
        plan = zip(
            [1, *widths], [*widths, 1], [*kernels, 3], [*strides, 1], [*groups, 1], strict=True
        )
        layers = (
            Conv(inputs, outputs, kernel, stride=stride, groups=split, normalised=not spectral)
            for inputs, outputs, kernel, stride, split in plan
        )
        super().__init__(spectral_norm(layer) if spectral else layer for layer in layers)

    def forward(self, samples: Tensor) -> list[Tensor]:
        *body, head = self
        hidden, outputs = samples.unsqueeze(-1), []
        for layer in body:
            hidden = functional.leaky_relu(layer(hidden), 0.1)
            outputs.append(hidden)
        return [*outputs, head(hidden)]


class PeriodDiscriminator(nn.Module):
    """Judges every `period`th sample. Each clip's offsets become consecutive rows of the batch."""

    def __init__(self, period: int) -> None:
        super().__init__()
        self._period = period
        self.layers = _Layers([32, 128, 512, 1024, 1024], [5] * 5, [3, 3, 3, 3, 1], [1] * 5)

    def forward(self, samples: Tensor) -> list[Tensor]:
        whole = functional.pad(samples, (0, -samples.shape[1] % self._period), mode="reflect")
        return self.layers(whole.unflatten(1, (-1, self._period)).transpose(1, 2).flatten(0, 1))


class ScaleDiscriminator(nn.Module):
    """Judges the waveform, after halving its rate some number of times."""

    def __init__(self, layers: _Layers, halvings: int) -> None:
        super().__init__()
        self.layers, self._halvings = layers, halvings

    def forward(self, samples: Tensor) -> list[Tensor]:
        for _ in range(self._halvings):
            samples = functional.avg_pool1d(samples, kernel_size=4, stride=2, padding=2)
        return self.layers(samples)


class PeriodConfig(Record, frozen=True, tag="period", tag_field="kind"):
    period: Count

    def build(self) -> PeriodDiscriminator:
        return PeriodDiscriminator(self.period)


class VitsScaleConfig(Record, frozen=True, tag="vits-scale", tag_field="kind"):
    def build(self) -> ScaleDiscriminator:
        layers = _Layers(
            widths=[16, 64, 256, 1024, 1024, 1024],
            kernels=[15, 41, 41, 41, 41, 5],
            strides=[1, 4, 4, 4, 4, 1],
            groups=[1, 4, 16, 64, 256, 1],
        )
        return ScaleDiscriminator(layers, halvings=0)


class HifiGanScaleConfig(Record, frozen=True, tag="hifi-gan-scale", tag_field="kind"):
    halvings: Whole

    def build(self) -> ScaleDiscriminator:
        layers = _Layers(
            widths=[128, 128, 256, 512, 1024, 1024, 1024],
            kernels=[15, 41, 41, 41, 41, 41, 5],
            strides=[1, 2, 2, 4, 4, 1, 1],
            groups=[1, 4, 16, 16, 16, 16, 1],
            spectral=self.halvings == 0,
        )
        return ScaleDiscriminator(layers, self.halvings)

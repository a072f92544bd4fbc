"""HiFi-GAN's generator (Kong et al., 2020): VITS's decoder and FastSpeech 2's vocoder."""

import math
from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from kouji.audio.spec import AudioSpec
from kouji.files import Record
from kouji.models.interface import Mask, Mean, masked
from kouji.models.layers.convolution import Conv, Upsample
from kouji.models.limits import Count, require_odd

_SLOPE = 0.1


class HifiGanConfig(Record, frozen=True, tag="hifi-gan", tag_field="kind"):
    width: Count  # at frame rate; each stage halves it
    rates: list[Count]  # by which each stage upsamples
    kernels: list[Count]  # one residual block for each, in every stage
    dilations: list[Count]  # within each block
    paired: bool = True  # whether a plain convolution follows each dilated one

    def __post_init__(self) -> None:
        if not self.kernels or self.width < 2 ** len(self.rates):
            raise ValueError("each stage needs a kernel, and a width that can be halved")
        require_odd(*self.kernels)

    def check(self, audio: AudioSpec) -> None:
        if math.prod(self.rates) != audio.hop or any(rate % 2 for rate in self.rates):
            raise ValueError(f"rates must be even and multiply to {audio.hop}")

    def build(self, latent_width: int, voice_width: int, audio: AudioSpec) -> HifiGanDecoder:
        return HifiGanDecoder(self, latent_width, voice_width)


class _ResidualBlock(nn.Module):
    def __init__(self, config: HifiGanConfig, width: int, kernel: int) -> None:
        super().__init__()

        def branch(dilations: Sequence[int]) -> nn.ModuleList:
            return nn.ModuleList(Conv(width, width, kernel, d, normalised=True) for d in dilations)

        self.branches = nn.ModuleList(
            branch([dilation, 1] if config.paired else [dilation]) for dilation in config.dilations
        )

    def forward(self, signal: Tensor) -> Tensor:
        for branch in self.branches:
            change = signal
            for conv in branch.children():
                change = conv(functional.leaky_relu(change, _SLOPE))
            signal = signal + change
        return signal


class HifiGanStage(nn.Module):
    def __init__(self, config: HifiGanConfig, inputs: int, rate: int) -> None:
        super().__init__()
        self.upsample = Upsample(inputs, inputs // 2, rate)
        self.blocks = nn.ModuleList(_ResidualBlock(config, inputs // 2, k) for k in config.kernels)

    def forward(self, signal: Tensor) -> Tensor:
        signal = self.upsample(functional.leaky_relu(signal, _SLOPE))
        first, *others = (block(signal) for block in self.blocks)
        return sum(others, start=first) / len(self.blocks) if others else first


class HifiGan(nn.Module):
    """[batch, frames, inputs] to float32 [batch, frames * hop], in a voice if it takes one."""

    def __init__(self, config: HifiGanConfig, inputs: int, voice_width: int = 0) -> None:
        super().__init__()
        self.input = Conv(inputs, config.width, kernel=7)
        self.voice = nn.Linear(voice_width, config.width) if voice_width else None
        self.stages = nn.Sequential(
            *(
                HifiGanStage(config, config.width >> depth, rate)
                for depth, rate in enumerate(config.rates)
            )
        )
        self.output = Conv(config.width >> len(config.rates), 1, kernel=7, bias=False)

    def forward(self, frames: Tensor, voice: Tensor | None = None) -> Tensor:
        signal = self.input(frames)
        if self.voice is not None:
            signal = signal + self.voice(voice)
        # The default slope of 0.01 here, unlike everywhere else, is as published.
        return self.output(functional.leaky_relu(self.stages(signal))).float().tanh().flatten(1)


class HifiGanDecoder(nn.Module):
    """The generator as a decoder of VITS, which has no use for pitch or for noise."""

    noise_width = edge_frames = 0

    def __init__(self, config: HifiGanConfig, latent_width: int, voice_width: int) -> None:
        super().__init__()
        self.network = HifiGan(config, latent_width, voice_width)

    def forward(
        self, latent: Tensor, pitch: Tensor | None, noise: Tensor, mask: Mask, voice: Tensor
    ) -> Tensor:
        return self.network(latent, voice)

    def reconstruct(
        self, latent: Tensor, pitch: Tensor, voiced: Tensor, mask: Tensor, voice: Tensor
    ) -> tuple[Tensor, dict[str, Mean]]:
        return self.network(masked(latent, mask), voice), {}

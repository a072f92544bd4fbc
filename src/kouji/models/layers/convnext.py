"""A stack of ConvNeXt blocks: nearly all of its work is matrix products, which CPUs do best."""

from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.interface import Mask, masked
from kouji.models.limits import Count, Share, require_odd
from kouji.models.precision import full_precision


class ConvNeXtConfig(Record, frozen=True, tag="convnext", tag_field="kind"):
    width: Count
    blocks: Count
    kernel: Count
    dropout: Share = 0.0

    def __post_init__(self) -> None:
        require_odd(self.kernel)

    def build(self, inputs: int, outputs: int, voice_width: int = 0) -> ConvNeXt:
        return ConvNeXt(self, inputs, outputs, voice_width)


class DepthwiseConv(nn.Conv2d):
    """A convolution of each channel along time, on [batch, time, width].

    As an image one pixel high, a channels-last sequence needs no copy and gets the fast kernels.
    """

    def __init__(self, width: int, kernel: int, dilation: int = 1) -> None:
        padding = (0, dilation * (kernel // 2))
        super().__init__(width, width, (1, kernel), 1, padding, (1, dilation), groups=width)

    def forward(self, sequence: Tensor) -> Tensor:
        image = sequence.unsqueeze(1).permute(0, 3, 1, 2)
        return super().forward(image).permute(0, 2, 3, 1).squeeze(1)


class ConvNeXtBlock(nn.Module):
    def __init__(self, config: ConvNeXtConfig) -> None:
        super().__init__()
        self.mix_time = DepthwiseConv(config.width, config.kernel)
        self.norm = nn.LayerNorm(config.width)
        self.expand = nn.Linear(config.width, 3 * config.width)
        self.contract = nn.Linear(3 * config.width, config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.contract.weight.data *= 0.3  # Near the identity, a deep stack trains from step one.

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        mixed = self.norm(self.mix_time(masked(sequence, mask)))
        return sequence + self.dropout(self.contract(functional.gelu(self.expand(mixed))))


class ConvNeXt(nn.Module):
    """[batch, time, inputs] to float32 [batch, time, outputs], in a voice if it takes one."""

    def __init__(self, config: ConvNeXtConfig, inputs: int, outputs: int, voice_width: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, config.width)
        self.voice = nn.Linear(voice_width, config.width) if voice_width else None
        self.blocks = nn.ModuleList(ConvNeXtBlock(config) for _ in range(config.blocks))
        self.norm = nn.LayerNorm(config.width)
        self.output = nn.Linear(config.width, outputs)

    def forward(self, sequence: Tensor, mask: Mask, voice: Tensor | None = None) -> Tensor:
        hidden = self.input(sequence)
        if self.voice is not None:
            hidden = hidden + self.voice(voice)
        for block in self.blocks:
            hidden = block(hidden, mask)
        with full_precision(hidden):
            return self.output(self.norm(hidden.float()))


def start_near_zero(output: nn.Linear) -> None:
    """Shrink an output layer, so that what it predicts starts at a neutral value."""
    output.weight.data *= 0.1
    output.bias.data.zero_()

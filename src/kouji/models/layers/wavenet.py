"""The gated, non-causal WaveNet of VITS's posterior encoder and flow."""

from torch import Tensor, nn

from kouji.files import Record
from kouji.models.interface import Mask, masked
from kouji.models.layers.convolution import Conv
from kouji.models.limits import Count, require_odd
from kouji.models.precision import full_precision


class WaveNetConfig(Record, frozen=True, tag="wavenet", tag_field="kind"):
    width: Count
    layers: Count
    kernel: Count

    def __post_init__(self) -> None:
        require_odd(self.kernel)

    def build(self, inputs: int, outputs: int, voice_width: int) -> WaveNet:
        return WaveNet(self, inputs, outputs, voice_width)


class WaveNet(nn.Module):
    """[batch, time, inputs] to float32 [batch, time, outputs], in a voice."""

    def __init__(self, config: WaveNetConfig, inputs: int, outputs: int, voice_width: int) -> None:
        super().__init__()
        width = self._width = config.width
        self.input = nn.Linear(inputs, width)
        self.voice = Conv(voice_width, 2 * width * config.layers, kernel=1, normalised=True)
        self.gates = nn.ModuleList(
            Conv(width, 2 * width, config.kernel, normalised=True) for _ in range(config.layers)
        )
        # Each layer adds to the output and, unless it is the last, to the next layer's input.
        widths = [2 * width] * (config.layers - 1) + [width]
        self.mixes = nn.ModuleList(Conv(width, w, kernel=1, normalised=True) for w in widths)
        self.output = nn.Linear(width, outputs)

    def forward(self, sequence: Tensor, mask: Mask, voice: Tensor) -> Tensor:
        hidden, width, skipped = self.input(sequence), self._width, []
        offsets = self.voice(voice).split(2 * width, dim=-1)
        for gate, mix, offset in zip(self.gates, self.mixes, offsets, strict=True):
            value, opening = (gate(masked(hidden, mask)) + offset).split(width, dim=-1)
            *residual, skip = mix(value.tanh() * opening.sigmoid()).split(width, dim=-1)
            hidden = sum(residual, start=hidden)
            skipped.append(skip)
        with full_precision(hidden):
            return self.output(sum(skipped[1:], start=skipped[0].float()))

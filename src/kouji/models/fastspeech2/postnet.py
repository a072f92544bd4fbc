"""Tacotron 2's post-net, which ming024's FastSpeech 2 puts after the decoder."""

from torch import Tensor, nn

from kouji.files import Record
from kouji.models.interface import Mask, masked
from kouji.models.layers.convolution import Conv
from kouji.models.limits import Count, Share, require_odd


class PostNetConfig(Record, frozen=True):
    width: Count
    layers: Count
    kernel: Count
    dropout: Share

    def __post_init__(self) -> None:
        require_odd(self.kernel)


class PostNet(nn.Module):
    """A mel spectrogram [batch, frames, bands] to the same, with a learnt correction added.

    Layer norm stands in for batch norm, whose result would depend on padding and on how a batch is
    shared among processes.
    """

    def __init__(self, config: PostNetConfig, bands: int) -> None:
        super().__init__()
        *inputs, last = [bands] + [config.width] * (config.layers - 1)
        self.layers = nn.ModuleList(
            nn.Sequential(
                Conv(width, config.width, config.kernel),
                nn.LayerNorm(config.width),
                nn.Tanh(),
                nn.Dropout(config.dropout),
            )
            for width in inputs
        )
        self.output = Conv(last, bands, config.kernel)

    def forward(self, mel: Tensor, mask: Mask) -> Tensor:
        hidden = mel
        for layer in self.layers:
            hidden = layer(masked(hidden, mask))
        return mel + self.output(masked(hidden, mask))

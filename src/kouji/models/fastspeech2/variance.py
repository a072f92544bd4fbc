"""FastSpeech 2's predictors of duration, pitch and energy."""

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.interface import Mask, masked
from kouji.models.layers.convolution import Conv
from kouji.models.layers.transformer import sinusoids
from kouji.models.limits import Count, Share, require_odd
from kouji.models.precision import full_precision

_LEVELS, _REACH = 256, 5.0  # The levels span this many deviations on each side of the mean.


class PredictorConfig(Record, frozen=True):
    width: Count
    kernel: Count
    dropout: Share

    def __post_init__(self) -> None:
        require_odd(self.kernel)


class Predictor(nn.Module):
    """[batch, time, inputs] to one float32 value a step, [batch, time, 1]."""

    def __init__(self, config: PredictorConfig, inputs: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                Conv(width, config.width, config.kernel),
                nn.ReLU(),
                nn.LayerNorm(config.width),
                nn.Dropout(config.dropout),
            )
            for width in (inputs, config.width)
        )
        self.output = nn.Linear(config.width, 1)

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        for layer in self.layers:
            sequence = layer(masked(sequence, mask))
        with full_precision(sequence):
            return self.output(sequence.float())


class LevelEmbedding(nn.Embedding):
    """Standardised values [batch, time, 1], quantised to 256 levels, to [batch, time, width]."""

    def __init__(self, width: int) -> None:
        super().__init__(_LEVELS, width)
        # Neighbouring levels start alike, so that a rare one is not noise to the decoder.
        order = torch.randperm(width)  # which keeps them apart from positions and from each other
        self.weight.data = sinusoids(torch.arange(_LEVELS) / 2, width)[:, order]

    def forward(self, values: Tensor) -> Tensor:
        level = (values.squeeze(-1) / _REACH + 1) * (_LEVELS / 2)
        return super().forward(level.clamp(0, _LEVELS - 1).long())

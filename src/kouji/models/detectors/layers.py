"""What Kouji's own convolutional detectors share."""

from torch import Tensor, nn

_SPEECH_RANGE = 10 ** (-25 / 10)  # Frames this far under the loudest count for half.


def speech_weights(powers: Tensor) -> tuple[Tensor, Tensor]:
    """From frames' powers [batch, frames]: their weights, and the mean power of speech [batch].

    A weight is near one in speech and near zero in a pause.
    """
    powers = powers + 1e-20
    weights = powers / (powers + _SPEECH_RANGE * powers.amax(1, keepdim=True))
    return weights, (weights * powers).sum(1) / weights.sum(1)


def convolution(
    inputs: int,
    outputs: int,
    kernel: tuple[int, int] = (3, 3),
    stride: tuple[int, int] = (1, 1),
    padding: tuple[int, int] = (1, 1),
) -> nn.Sequential:
    linear = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(linear, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)

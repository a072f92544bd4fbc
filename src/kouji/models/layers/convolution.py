"""Dense convolutions along time, on [batch, time, width].

Weights are stored as matrices with the taps outermost. That is the layout that the fast kernels
read without a copy, the shape that Muon takes, and it gives PyTorch's usual initial values.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

# From this many input channels, a CPU trains up to twice as fast on one plain matrix product.
_WIDE = 512


class _Filters(nn.Linear):
    """A matrix whose rows, under weight normalisation, each have a length learnt apart."""

    def __init__(self, rows: int, columns: int, normalised: bool, bias: bool = True) -> None:
        super().__init__(columns, rows, bias)
        self.gain = nn.Parameter(self.weight.detach().norm(dim=1)) if normalised else None

    def matrix(self) -> Tensor:
        if self.gain is None:
            return self.weight
        return self.weight * (self.gain / self.weight.norm(dim=1)).unsqueeze(1)


class Conv(_Filters):
    """Pads with zeros, so that without a stride it keeps the length. The kernel is odd."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        dilation: int = 1,
        *,
        stride: int = 1,
        groups: int = 1,
        normalised: bool = False,
        bias: bool = True,
    ) -> None:
        super().__init__(outputs, kernel * inputs // groups, normalised, bias)
        self._kernel, self._dilation, self._stride, self._groups = kernel, dilation, stride, groups
        self._reach = dilation * (kernel // 2)
        self._wide = inputs >= _WIDE and groups == 1

    def forward(self, sequence: Tensor) -> Tensor:
        if self._kernel == self._stride == self._groups == 1:
            return functional.linear(sequence, self.matrix(), self.bias)
        if self._wide and sequence.is_cpu:
            return functional.linear(self._windows(sequence), self.matrix(), self.bias)
        filters = self.matrix().view(self.out_features, 1, self._kernel, -1).permute(0, 3, 1, 2)
        image = sequence.unsqueeze(1).permute(0, 3, 1, 2)
        geometry = (1, self._stride), (0, self._reach), (1, self._dilation), self._groups
        image = functional.conv2d(image, filters, self.bias, *geometry)
        return image.permute(0, 2, 3, 1).squeeze(1)

    def _windows(self, sequence: Tensor) -> Tensor:
        """What each output reads, side by side: [batch, time / stride, kernel * inputs]."""
        padded, span = functional.pad(sequence, (0, 0, self._reach, self._reach)), 2 * self._reach
        taps = range(0, span + 1, self._dilation)
        return torch.cat([padded[:, tap : tap - span or None : self._stride] for tap in taps], -1)


class Upsample(_Filters):
    """A weight-normalised transposed convolution whose kernel is twice its even `rate`."""

    def __init__(self, inputs: int, outputs: int, rate: int) -> None:
        super().__init__(inputs, 2 * rate * outputs, normalised=True, bias=False)
        self._outputs, self._rate = outputs, rate
        bound = self.in_features**-0.5
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound))

    def forward(self, sequence: Tensor) -> Tensor:
        """[batch, time, inputs] to [batch, time * rate, outputs]."""
        early, late = (sequence @ self.matrix()).split(self._rate * self._outputs, dim=-1)
        joined = functional.pad(early, (0, 0, 0, 1)) + functional.pad(late, (0, 0, 1, 0))
        steps, overhang = joined.reshape(sequence.shape[0], -1, self._outputs), self._rate // 2
        return steps[:, overhang:-overhang] + self.bias.to(steps.dtype)

"""Muon (Jordan et al., 2024): momentum, made nearly orthogonal, for the weights of hidden layers.

PyTorch's own always multiplies in bfloat16, which is fifteen times slower on a processor without
it, and takes one matrix at a time, which leaves a GPU idle.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

from kouji.training.hardware import has_fast_bfloat16

_MOMENTUM = 0.95
_ITERATIONS, _COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)  # of Newton and Schulz's method
_ADAM_RMS = 0.2  # Updates are scaled to this, so that the rate means what AdamW's does.


def orthogonalise(matrices: Tensor) -> Tensor:
    """[count, rows, columns], with every singular value brought near to one."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if tall else matrices
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    if has_fast_bfloat16(wide.device):
        wide = wide.bfloat16()
    first, second, third = _COEFFICIENTS
    for _ in range(_ITERATIONS):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=second, alpha=third), wide, beta=first)
    return (wide.mT if tall else wide).to(matrices.dtype)


class Muon(torch.optim.Optimizer):
    """A weight of more than two axes is a matrix with one row for each of its outputs."""

    # As for fused AdamW: one where the gradients are not finite, and the step is to do nothing.
    found_inf: Tensor | float = 0.0

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
                if not self.state[weight]:
                    self.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
        taken = 1 - self.found_inf
        for weights in by_shape.values():
            buffers = [self.state[weight]["momentum_buffer"] for weight in weights]
            gradient = torch.stack([weight.grad for weight in weights]).nan_to_num(0, 0, 0)
            momentum = torch.stack(buffers).lerp(gradient, (1 - _MOMENTUM) * taken)
            update = orthogonalise(gradient.lerp(momentum, _MOMENTUM).flatten(2))
            update = _ADAM_RMS * max(update.shape[1:]) ** 0.5 * update.reshape(gradient.shape)
            change = group["lr"] * taken * (update + group["weight_decay"] * torch.stack(weights))
            torch._foreach_copy_(buffers, momentum.unbind())
            torch._foreach_sub_(weights, change.unbind())

"""Where mixed precision must not reach."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor


def full_precision(like: Tensor) -> AbstractContextManager[object]:
    """Suspend autocast, for spectra, phases and likelihoods, which bfloat16 is too coarse for."""
    return torch.autocast(like.device.type, enabled=False)

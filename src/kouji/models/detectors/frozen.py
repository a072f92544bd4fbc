"""A copy of a network that computes the same logits several times faster, and cannot be trained.

The first blocks' activations are 66 MB each, so the plain network spends most of its time
asking the system for memory and waiting for it. Tiles along time stay in the processor's cache.
"""

import copy

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from kouji.models.detectors.encoder import POOLING, ResidualBlock
from kouji.models.detectors.harmonic import HarmonicNet

_TILE = 512 * POOLING  # frames; 4.7 MB at 32 channels
# A block sees two frames to each side. A whole pooling window keeps the tiles on its grid.
_MARGIN = POOLING


class _TiledBlock(nn.Module):
    """A residual block with its batch norm folded in, run channels-last on one tile at a time."""

    def __init__(self, block: ResidualBlock) -> None:
        super().__init__()
        block.first = fuse_conv_bn_eval(block.first, block.norm)
        block.add_module("norm", nn.Identity())
        for weights in block.parameters():
            # Arithmetic on subnormal floats is slow on some processors, and AASIST has thousands.
            weights[weights.abs() < torch.finfo(weights.dtype).tiny] = 0
        self.block: ResidualBlock = nn.utils.convert_conv2d_weight_memory_format(
            block, torch.channels_last
        )

    def forward(self, features: Tensor) -> Tensor:
        batch, _, bands, frames = features.shape
        channels = self.block.second.out_channels
        output = features.new_empty(batch, bands, frames // POOLING, channels).permute(0, 3, 1, 2)
        for index, tile in enumerate(output.split(_TILE // POOLING, dim=3)):
            start = index * _TILE
            margin = min(start, _MARGIN)
            pooled = self.block(features[..., start - margin : start + _TILE + _MARGIN])
            tile.copy_(pooled.narrow(3, margin // POOLING, tile.shape[3]))
        return output


def _fold_norms(network: HarmonicNet) -> None:
    """Folding a spectral network would change the fingerprint by which a hardening resumes."""
    for layer in list(network.modules()):
        match list(layer.children()):
            case [nn.Conv2d() as linear, nn.BatchNorm2d() as norm, _]:
                layer.add_module("0", fuse_conv_bn_eval(linear, norm))
                layer.add_module("1", nn.Identity())
    nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)


def _keep_freed_memory() -> None:
    """Stop glibc from returning a clip's buffers to the system, only to fault them in again.

    It keeps up to twice the largest block that it has seen freed, counting blocks under 32 MB
    (see mallopt(3)). Other allocators are unaffected.
    """
    torch.empty(31 << 20, dtype=torch.uint8)


def freeze(network: nn.Module) -> nn.Module:
    """Copy `network` for inference alone. The original is left as it was."""
    _keep_freed_memory()
    frozen = copy.deepcopy(network).eval().requires_grad_(False)
    for name, module in list(frozen.named_modules()):
        if isinstance(module, ResidualBlock):
            frozen.set_submodule(name, _TiledBlock(module))
        elif isinstance(module, HarmonicNet):
            _fold_norms(module)
    return frozen.eval()

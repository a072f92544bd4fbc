"""The volume-preserving flow between VITS's posterior and its prior."""

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.interface import Mask
from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.models.layers.wavenet import WaveNetConfig
from kouji.models.limits import Count


class FlowConfig(Record, frozen=True):
    couplings: Count
    network: ConvNeXtConfig | WaveNetConfig


class Flow(nn.Module):
    """Couplings that shift half the channels by a function of the rest, then reverse them all."""

    def __init__(self, config: FlowConfig, latent_width: int, voice_width: int) -> None:
        super().__init__()
        self._half = latent_width // 2
        shifts = [
            config.network.build(self._half, self._half, voice_width)
            for _ in range(config.couplings)
        ]
        for shift in shifts:
            nn.init.zeros_(shift.output.weight)
            nn.init.zeros_(shift.output.bias)
        self.shifts = nn.ModuleList(shifts)

    def forward(self, latent: Tensor, mask: Mask, voice: Tensor) -> Tensor:
        for shift in self.shifts:
            kept, moved = latent.split(self._half, dim=-1)
            latent = torch.cat([kept, moved + shift(kept, mask, voice)], dim=-1).flip(-1)
        return latent

    def inverse(self, latent: Tensor, mask: Mask, voice: Tensor) -> Tensor:
        for shift in reversed(self.shifts):
            kept, moved = latent.flip(-1).split(self._half, dim=-1)
            latent = torch.cat([kept, moved - shift(kept, mask, voice)], dim=-1)
        return latent

"""Networks that hear different things in one clip, and add up their evidence."""

from typing import Annotated

import torch
from msgspec import Meta
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.detectors.harmonic import HarmonicConfig
from kouji.models.detectors.mel import MelConfig
from kouji.models.detectors.spectral import SpectralConfig
from kouji.models.detectors.whisper import WhisperConfig

type MemberConfig = HarmonicConfig | SpectralConfig | MelConfig | WhisperConfig


class EnsembleConfig(Record, frozen=True, tag="ensemble", tag_field="kind"):
    members: Annotated[tuple[MemberConfig, ...], Meta(min_length=1)]

    def build(self) -> Ensemble:
        return Ensemble(member.build() for member in self.members)


class Ensemble(nn.ModuleList):
    """Waveforms [batch, samples] of any length to logits [batch, 2]."""

    def forward(self, waveforms: Tensor) -> Tensor:
        return torch.stack([member(waveforms).float() for member in self]).sum(0)

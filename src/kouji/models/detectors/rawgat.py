"""RawGAT-ST (Tak et al., arXiv:2107.12710), as its released checkpoints compute it."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.detectors.encoder import (
    SincFrontEnd,
    build_encoder,
    spectral_nodes,
    temporal_nodes,
)
from kouji.models.detectors.graph import GraphAttention, GraphPooling

Fusion = Literal["mul", "add", "cat"]

_FUSIONS: dict[Fusion, Callable[[Tensor, Tensor], Tensor]] = {
    "mul": torch.mul,
    "add": torch.add,
    "cat": lambda spectral, temporal: torch.cat([spectral, temporal], dim=2),
}
_ENCODER_WIDTHS = (32, 32, 64, 64, 64, 64)
_BRANCH_WIDTH = 32
_BRANCH_NODES = 12
_FINAL_NODES = 7


class RawGatConfig(Record, frozen=True, tag="rawgat-st", tag_field="kind"):
    fusion: Fusion  # Of the two graphs.

    def build(self) -> RawGatSt:
        return RawGatSt(self.fusion)


class _Branch(nn.Module):
    """Band envelopes to a graph [batch, 12, 32], through an encoder of the branch's own."""

    def __init__(self, to_nodes: Callable[[Tensor], Tensor], keep: int) -> None:
        super().__init__()
        self.encoder = build_encoder(_ENCODER_WIDTHS, project_input=False)
        self.to_nodes = to_nodes
        self.graph = GraphAttention(_ENCODER_WIDTHS[-1], _BRANCH_WIDTH)
        self.pooling = GraphPooling(_BRANCH_WIDTH, keep)
        self.mix_nodes = nn.Linear(keep, _BRANCH_NODES)

    def forward(self, envelopes: Tensor) -> Tensor:
        nodes = self.pooling(self.graph(self.to_nodes(self.encoder(envelopes))))
        return self.mix_nodes(nodes.mT).mT


class RawGatSt(nn.Module):
    """Waveforms [batch, 64600] to logits [batch, 2]: a spectral and a temporal graph, fused."""

    def __init__(self, fusion: Fusion) -> None:
        super().__init__()
        self.fusion = fusion
        width = 2 * _BRANCH_WIDTH if fusion == "cat" else _BRANCH_WIDTH
        self.front_end = SincFrontEnd()
        self.spectral = _Branch(spectral_nodes, keep=14)
        self.temporal = _Branch(temporal_nodes, keep=23)
        self.graph = GraphAttention(width, width // 2)
        self.pooling = GraphPooling(width // 2, _FINAL_NODES)
        self.node_value = nn.Linear(width // 2, 1)
        self.output = nn.Linear(_FINAL_NODES, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        envelopes = self.front_end(waveforms)
        fused = _FUSIONS[self.fusion](self.spectral(envelopes), self.temporal(envelopes))
        return self.output(self.node_value(self.pooling(self.graph(fused))).squeeze(2))

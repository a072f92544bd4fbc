"""AASIST and AASIST-L (Jung et al., arXiv:2110.01200), as their released checkpoints compute."""

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.detectors.encoder import (
    BANDS,
    SincFrontEnd,
    build_encoder,
    spectral_nodes,
    temporal_nodes,
)
from kouji.models.detectors.graph import (
    GraphAttention,
    GraphPooling,
    MixedGraph,
    MixedGraphAttention,
)
from kouji.models.limits import Count

_MIXED_WIDTH = 32
_TEMPERATURE = 2
_MIXED_TEMPERATURE = 100


class AasistConfig(Record, frozen=True, tag="aasist", tag_field="kind"):
    """The sizes in which AASIST and AASIST-L differ. The defaults are AASIST's."""

    width: Count = 64  # Channels of the encoder's last four blocks.
    spectral_nodes: Count = 11  # Kept by the first pooling.
    temporal_nodes: Count = 20
    branch_spectral_nodes: Count = 5  # Kept by the pooling inside each branch.
    branch_temporal_nodes: Count = 10

    def build(self) -> Aasist:
        return Aasist(self)


class _Branch(nn.Module):
    """Two heterogeneous layers with pooling between them, and a master node of its own."""

    def __init__(self, config: AasistConfig) -> None:
        super().__init__()
        self.master = nn.Parameter(torch.randn(1, 1, config.width))
        self.first = MixedGraphAttention(config.width, _MIXED_WIDTH, _MIXED_TEMPERATURE)
        self.temporal_pooling = GraphPooling(_MIXED_WIDTH, config.branch_temporal_nodes)
        self.spectral_pooling = GraphPooling(_MIXED_WIDTH, config.branch_spectral_nodes)
        self.second = MixedGraphAttention(_MIXED_WIDTH, _MIXED_WIDTH, _MIXED_TEMPERATURE)
        self.dropout = nn.Dropout(0.2)

    def forward(self, temporal: Tensor, spectral: Tensor) -> MixedGraph:
        master = self.master.expand(temporal.shape[0], -1, -1)
        graph = self.first(MixedGraph(temporal, spectral, master))
        pooled = graph._replace(
            temporal=self.temporal_pooling(graph.temporal),
            spectral=self.spectral_pooling(graph.spectral),
        )
        return MixedGraph(
            *map(self.dropout, map(torch.add, pooled, self.second(pooled), strict=True))
        )


class Aasist(nn.Module):
    """Waveforms [batch, 64600] to logits [batch, 2], through one graph of bands and frames."""

    def __init__(self, config: AasistConfig) -> None:
        super().__init__()
        width = config.width
        self.front_end = SincFrontEnd()
        self.encoder = build_encoder((32, 32, width, width, width, width), project_input=True)
        self.band_positions = nn.Parameter(torch.randn(1, BANDS, width))
        self.spectral_graph = GraphAttention(width, width, _TEMPERATURE)
        self.spectral_pooling = GraphPooling(width, config.spectral_nodes)
        self.temporal_graph = GraphAttention(width, width, _TEMPERATURE)
        self.temporal_pooling = GraphPooling(width, config.temporal_nodes)
        self.branches = nn.ModuleList([_Branch(config), _Branch(config)])
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(5 * _MIXED_WIDTH, 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        encoded = self.encoder(self.front_end(waveforms))
        spectral = self.spectral_graph(spectral_nodes(encoded) + self.band_positions)
        spectral = self.spectral_pooling(spectral)
        temporal = self.temporal_pooling(self.temporal_graph(temporal_nodes(encoded)))
        first, second = (branch(temporal, spectral) for branch in self.branches)
        graph = MixedGraph(*map(torch.maximum, first, second, strict=True))
        embedding = [
            graph.temporal.abs().amax(dim=1),
            graph.temporal.mean(dim=1),
            graph.spectral.abs().amax(dim=1),
            graph.spectral.mean(dim=1),
            graph.master.squeeze(1),
        ]
        return self.output(self.dropout(torch.cat(embedding, dim=1)))

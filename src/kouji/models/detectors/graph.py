"""Attention and pooling over fully connected graphs. Nodes are [batch, nodes, features]."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_NODE_DROPOUT = 0.2
_GATE_DROPOUT = 0.3


def _attention_vector(width: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_normal_(torch.empty(width, 1)))


class Attention(nn.Module):
    """Each query gathers the nodes, weighing each by a function of its product with the query."""

    def __init__(self, inputs: int, outputs: int, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature
        self.pair = nn.Linear(inputs, outputs)
        self.gathered = nn.Linear(inputs, outputs)
        self.own = nn.Linear(inputs, outputs)

    def forward(self, queries: Tensor, nodes: Tensor, vectors: Tensor) -> Tensor:
        """Return [batch, queries, outputs]. `vectors` broadcasts to [queries, nodes, outputs]."""
        pairs = torch.tanh(self.pair(queries[:, :, None] * nodes[:, None]))
        weights = torch.softmax((pairs * vectors).sum(dim=-1) / self.temperature, dim=-1)
        return self.gathered(weights @ nodes) + self.own(queries)


class GraphAttention(nn.Module):
    """Every node attends to every node, itself included."""

    def __init__(self, inputs: int, outputs: int, temperature: float = 1) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_NODE_DROPOUT)
        self.attention = Attention(inputs, outputs, temperature)
        self.vector = _attention_vector(outputs)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, nodes: Tensor) -> Tensor:
        nodes = self.dropout(nodes)
        return functional.selu(self.norm(self.attention(nodes, nodes, self.vector.T).mT).mT)


class GraphPooling(nn.Module):
    """Keep the nodes with the largest gates, each scaled by its gate, the largest first."""

    def __init__(self, width: int, keep: int) -> None:
        super().__init__()
        self.keep = keep
        self.dropout = nn.Dropout(_GATE_DROPOUT)
        self.gate = nn.Linear(width, 1)

    def forward(self, nodes: Tensor) -> Tensor:
        gates = torch.sigmoid(self.gate(self.dropout(nodes)))
        kept = gates.topk(self.keep, dim=1).indices
        return (nodes * gates).gather(1, kept.expand(-1, -1, nodes.shape[2]))


class MixedGraph(NamedTuple):
    """Two kinds of node, and one master node that sums them up."""

    temporal: Tensor
    spectral: Tensor
    master: Tensor


class MixedGraphAttention(nn.Module):
    """AASIST's heterogeneous layer: the kinds of a pair's nodes choose its attention vector."""

    def __init__(self, inputs: int, outputs: int, temperature: float) -> None:
        super().__init__()
        self.from_temporal = nn.Linear(inputs, inputs)
        self.from_spectral = nn.Linear(inputs, inputs)
        self.dropout = nn.Dropout(_NODE_DROPOUT)
        self.attention = Attention(inputs, outputs, temperature)
        self.temporal_vector = _attention_vector(outputs)
        self.mixed_vector = _attention_vector(outputs)
        self.spectral_vector = _attention_vector(outputs)
        self.norm = nn.BatchNorm1d(outputs)
        self.master_attention = Attention(inputs, outputs, temperature)
        self.master_vector = _attention_vector(outputs)

    def forward(self, graph: MixedGraph) -> MixedGraph:
        kinds = [self.from_temporal(graph.temporal), self.from_spectral(graph.spectral)]
        nodes = self.dropout(torch.cat(kinds, dim=1))
        boundary = graph.temporal.shape[1]
        is_spectral = (torch.arange(nodes.shape[1], device=nodes.device) >= boundary).long()
        # A pair holds 0, 1 or 2 spectral nodes, and that count picks its vector.
        choices = torch.cat([self.temporal_vector, self.mixed_vector, self.spectral_vector], dim=1)
        vectors = choices.T[is_spectral[:, None] + is_spectral]
        updated = functional.selu(self.norm(self.attention(nodes, nodes, vectors).mT).mT)
        master = self.master_attention(graph.master, nodes, self.master_vector.T)
        return MixedGraph(updated[:, :boundary], updated[:, boundary:], master)

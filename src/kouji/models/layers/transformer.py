"""The post-norm transformer with convolutional feed-forward layers of VITS and FastSpeech 2."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.interface import Mask, masked
from kouji.models.layers.convolution import Conv
from kouji.models.limits import Count, Even, Share, Whole, require_odd

_IGNORED = -1e4  # the attention logit of padding


class TransformerConfig(Record, frozen=True, tag="transformer", tag_field="kind"):
    width: Even
    layers: Count
    heads: Count
    inner_width: Count
    kernels: tuple[Count, Count]  # of the two feed-forward convolutions
    dropout: Share = 0.0
    window: Whole = 0  # steps each way that have a relative position; 0: absolute sinusoids

    def __post_init__(self) -> None:
        require_odd(*self.kernels)
        if self.width % self.heads:
            raise ValueError("heads must divide width")


class _Attention(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self._config, self._head_width = config, config.width // config.heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(config.width, config.width) for _ in range(4)
        )
        for projection in (self.query, self.key, self.value):
            nn.init.xavier_uniform_(projection.weight)
        if config.window:
            self.offset_keys, self.offset_values = (
                nn.Parameter(torch.randn(2 * config.window + 1, self._head_width) * self._scale)
                for _ in range(2)
            )

    @property
    def _scale(self) -> float:
        return self._head_width**-0.5

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        by_head = sequence.shape[0], -1, self._config.heads, self._head_width
        query, key, value = (
            projection(sequence).reshape(by_head).transpose(1, 2)
            for projection in (self.query, self.key, self.value)
        )
        query = query * self._scale
        # Written out, because on a CPU the fused kernel is the slower at these sizes.
        logits = query @ key.transpose(2, 3)
        if self._config.window:
            logits = logits + self._offset_logits(query)
        if mask is not None:
            logits = logits + ((1 - mask[:, None, None, :, 0]) * _IGNORED).to(logits.dtype)
        weights = functional.dropout(logits.softmax(-1), self._config.dropout, self.training)
        heard = weights @ value
        if self._config.window:
            heard = heard + self._weights_by_offset(weights) @ self.offset_values
        return self.output(heard.transpose(1, 2).flatten(2))

    def _offset_logits(self, query: Tensor) -> Tensor:
        """What its offset from the query adds to each key's logit, [batch, heads, time, time]."""
        window, steps = self._config.window, torch.arange(query.shape[2], device=query.device)
        # Offsets beyond the window land on a column of zeros at either end.
        by_offset = functional.pad(query @ self.offset_keys.T, (1, 1))
        column = (steps - steps.unsqueeze(1) + window + 1).clamp(0, 2 * window + 2)
        return by_offset.gather(3, column.expand(query.shape[0], self._config.heads, -1, -1))

    def _weights_by_offset(self, weights: Tensor) -> Tensor:
        """The band around the diagonal, [batch, heads, time, 2 * window + 1]."""
        window, steps = self._config.window, torch.arange(weights.shape[2], device=weights.device)
        column = steps.unsqueeze(1) + torch.arange(2 * window + 1, device=weights.device)
        column = column.expand(weights.shape[0], self._config.heads, -1, -1)
        return functional.pad(weights, (window, window)).gather(3, column)


class TransformerLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = _Attention(config)
        self.attention_norm = nn.LayerNorm(config.width)
        self.expand = Conv(config.width, config.inner_width, config.kernels[0])
        self.contract = Conv(config.inner_width, config.width, config.kernels[1])
        self.norm = nn.LayerNorm(config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        sequence = self.attention_norm(sequence + self.dropout(self.attention(sequence, mask)))
        inner = self.dropout(self.expand(masked(sequence, mask)).relu())
        return self.norm(sequence + self.dropout(self.contract(masked(inner, mask))))


class Transformer(nn.Module):
    """Float32 [batch, time, width] to the same."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self._config = config
        self.layers = nn.ModuleList(TransformerLayer(config) for _ in range(config.layers))

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        if not self._config.window:
            steps = torch.arange(sequence.shape[1], device=sequence.device)
            sequence = sequence + sinusoids(steps, self._config.width)
        for layer in self.layers:
            sequence = layer(sequence, mask)
        return sequence


def sinusoids(places: Tensor, width: int) -> Tensor:
    """[count] to [count, width], at wavelengths from 2π to 10,000 times that."""
    rates = 1e-4 ** (torch.arange(0, width, 2, device=places.device) / width)
    angles = places.unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)

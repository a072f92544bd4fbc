"""Tokens to states that know their context."""

from collections.abc import Sequence

from torch import Tensor, nn

from kouji.models.interface import Mask
from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.models.layers.transformer import Transformer, TransformerConfig
from kouji.text import Boundary
from kouji.text.phones import tone_count


class TextEncoder(nn.Module):
    """[batch, tokens, 3] to [batch, tokens, width]."""

    def __init__(self, config: ConvNeXtConfig | TransformerConfig, phones: Sequence[str]) -> None:
        super().__init__()
        self.phones = nn.Embedding(len(phones), config.width)
        self.tones = nn.Embedding(tone_count(phones), config.width)
        self.boundaries = nn.Embedding(len(Boundary), config.width)
        # From zero, so that a mark that the corpus lacks changes nothing.
        nn.init.zeros_(self.boundaries.weight)
        self.network: nn.Module
        if isinstance(config, TransformerConfig):
            # Stored small and scaled up, as published, which makes them learn that much faster.
            self.network, self._gain = Transformer(config), config.width**0.5
            for table in (self.phones, self.tones):
                table.weight.data /= self._gain * 2**0.5  # Their sum has unit variance.
        else:
            self.network, self._gain = config.build(config.width, config.width), 1.0

    def embed(self, tokens: Tensor) -> Tensor:
        phone, tone, boundary = tokens.unbind(-1)
        return (self.phones(phone) + self.tones(tone) + self.boundaries(boundary)) * self._gain

    def forward(self, tokens: Tensor, mask: Mask) -> Tensor:
        return self.network(self.embed(tokens), mask)

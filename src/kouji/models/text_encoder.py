"""Tokens to states that know their context."""

from torch import Tensor, nn

from kouji.models.convnext import ConvNeXtConfig
from kouji.models.interface import Mask
from kouji.text import Boundary
from kouji.text.phones import PHONES, TONE_COUNT


class TextEncoder(nn.Module):
    """[batch, tokens, 3] to [batch, tokens, width]."""

    def __init__(self, config: ConvNeXtConfig) -> None:
        super().__init__()
        self.phones = nn.Embedding(len(PHONES), config.width)
        self.tones = nn.Embedding(TONE_COUNT, config.width)
        self.boundaries = nn.Embedding(len(Boundary), config.width)
        # From zero, so that a mark that the corpus lacks changes nothing.
        nn.init.zeros_(self.boundaries.weight)
        self.network = config.build(config.width, config.width)

    def forward(self, tokens: Tensor, mask: Mask) -> Tensor:
        phone, tone, boundary = tokens.unbind(-1)
        return self.network(self.phones(phone) + self.tones(tone) + self.boundaries(boundary), mask)

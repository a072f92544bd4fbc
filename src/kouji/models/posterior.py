"""The posterior encoder: what latent a recording has."""

from torch import Tensor, nn

from kouji.files import Record
from kouji.models.convnext import ConvNeXtConfig, start_near_zero
from kouji.models.gaussian import Gaussian
from kouji.models.interface import Mask
from kouji.models.spectrogram import MEL_BANDS, log_mel_spectrogram


class MelPosteriorConfig(Record, frozen=True, tag="mel", tag_field="kind"):
    network: ConvNeXtConfig

    def build(self, latent_width: int, voice_width: int) -> "MelPosterior":
        return MelPosterior(self, latent_width, voice_width)


class MelPosterior(nn.Module):
    def __init__(self, config: MelPosteriorConfig, latent_width: int, voice_width: int) -> None:
        super().__init__()
        self.network = config.network.build(MEL_BANDS, 2 * latent_width, voice_width)
        start_near_zero(self.network.output)
        # Starting narrow, the latent carries enough for the decoder to learn from at once.
        self.network.output.bias.data[latent_width:] = -1

    def forward(self, samples: Tensor, mask: Mask, voice: Tensor) -> Gaussian:
        """Samples [batch, frames * HOP] to a distribution for each frame."""
        standardised = (log_mel_spectrogram(samples) + 6) / 2
        return Gaussian.from_channels(self.network(standardised, mask, voice))

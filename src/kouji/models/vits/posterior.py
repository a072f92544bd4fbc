"""The posterior encoder: what latent a recording has."""

from torch import Tensor, nn

from kouji.audio.spec import AudioSpec
from kouji.files import Record
from kouji.models.interface import Mask
from kouji.models.layers.convnext import ConvNeXtConfig, start_near_zero
from kouji.models.layers.wavenet import WaveNetConfig
from kouji.models.signal.spectrogram import (
    log_mel_spectrogram,
    magnitude_bins,
    magnitude_spectrogram,
    standardise_mel,
)
from kouji.models.vits.gaussian import Gaussian


class MelPosteriorConfig(Record, frozen=True, tag="mel", tag_field="kind"):
    network: ConvNeXtConfig

    def build(self, latent_width: int, voice_width: int, audio: AudioSpec) -> MelPosterior:
        return MelPosterior(self, latent_width, voice_width, audio)


class MelPosterior(nn.Module):
    def __init__(
        self, config: MelPosteriorConfig, latent_width: int, voice_width: int, audio: AudioSpec
    ) -> None:
        super().__init__()
        self._audio = audio
        self.network = config.network.build(audio.mel_bands, 2 * latent_width, voice_width)
        start_near_zero(self.network.output)
        # Starting narrow, the latent carries enough for the decoder to learn from at once.
        self.network.output.bias.data[latent_width:] = -1

    def forward(self, samples: Tensor, mask: Mask, voice: Tensor) -> Gaussian:
        """Samples [batch, frames * hop] to a distribution for each frame."""
        standardised = standardise_mel(log_mel_spectrogram(samples, self._audio))
        return Gaussian.from_channels(self.network(standardised, mask, voice))


class LinearPosteriorConfig(Record, frozen=True, tag="linear", tag_field="kind"):
    network: WaveNetConfig

    def build(self, latent_width: int, voice_width: int, audio: AudioSpec) -> LinearPosterior:
        return LinearPosterior(self, latent_width, voice_width, audio)


class LinearPosterior(nn.Module):
    """As published, it reads plain magnitudes: no mel scale and no logarithm."""

    def __init__(
        self, config: LinearPosteriorConfig, latent_width: int, voice_width: int, audio: AudioSpec
    ) -> None:
        super().__init__()
        self._audio = audio
        self.network = config.network.build(magnitude_bins(audio), 2 * latent_width, voice_width)

    def forward(self, samples: Tensor, mask: Mask, voice: Tensor) -> Gaussian:
        return Gaussian.from_channels(
            self.network(magnitude_spectrogram(samples, self._audio), mask, voice)
        )

"""A small recogniser of each frame's phone and tone, which judges articulation in training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio.spectrum import mel_filters
from kouji.models.config import ModelConfig
from kouji.models.interface import Labelled, Mean, masked_mean
from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.models.precision import full_precision
from kouji.models.signal.spectrogram import power_spectrogram
from kouji.text.phones import tone_count

_WINDOW_FRAMES = 2  # Half the mel loss's window, since consonants differ in how fast they change.
_NETWORK = ConvNeXtConfig(width=128, blocks=3, kernel=7)


class PhoneRecogniser(nn.Module):
    filters: Tensor

    def __init__(self, model: ModelConfig) -> None:
        super().__init__()
        audio, self._hop = model.audio, model.audio.hop
        self._classes = [len(model.phones), tone_count(model.phones)]
        self.network = _NETWORK.build(audio.mel_bands, sum(self._classes))
        filters = torch.from_numpy(
            mel_filters(_WINDOW_FRAMES * audio.hop, audio.mel_bands, audio.rate)
        )
        self.register_buffer("filters", filters, persistent=False)

    def forward(self, speech: Labelled) -> dict[str, Mean]:
        """How surprised it is by the true phones and tones, in nats a frame."""
        samples, tokens, mask = speech
        with full_precision(samples):
            power = power_spectrogram(samples, _WINDOW_FRAMES * self._hop, self._hop) @ self.filters
            mel = (power + 1e-6).log() / 4 + 2
            if self.training:
                # Heard through random microphones and noise, it learns cues that survive them.
                colour = torch.randn_like(mel[:, :1, :5])
                mel = mel + 0.25 * functional.interpolate(colour, mel.shape[-1], mode="linear")
                mel = mel + 0.15 * torch.randn_like(mel)
        phone_logits, tone_logits = self.network(mel, mask).split(self._classes, -1)
        phones, tones, _ = tokens.unbind(-1)
        phones = phones * (tones > 0)  # The silent tokens, which have no tone, all sound alike.
        return {
            "phones": _surprise(phone_logits, phones, mask),
            "tones": _surprise(tone_logits, tones, mask),
        }


def _surprise(logits: Tensor, truth: Tensor, mask: Tensor) -> Mean:
    return masked_mean(-logits.log_softmax(-1).gather(-1, truth.unsqueeze(-1)), mask)

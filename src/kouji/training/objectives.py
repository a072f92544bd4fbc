"""Losses between generated and recorded segments, each [batch, samples]."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.audio.spec import AudioSpec
from kouji.models.signal.spectrogram import log_mel_spectrogram, power_spectrogram


def mel_loss(generated: Tensor, recorded_mel: Tensor, audio: AudioSpec) -> Tensor:
    """L1 to the recording's log mel spectrogram, [batch, frames, bands]."""
    return functional.l1_loss(log_mel_spectrogram(generated, audio), recorded_mel)


def stft_loss(generated: Tensor, recorded: Tensor, audio: AudioSpec) -> Tensor:
    """L1 between log magnitudes under windows short enough to show what mel frames blur."""

    def log_magnitude(samples: Tensor, fft_size: int) -> Tensor:
        return 0.5 * (power_spectrogram(samples, fft_size, fft_size // 4) + 1e-7).log()

    errors = [
        functional.l1_loss(log_magnitude(generated, size), log_magnitude(recorded, size))
        for size in (audio.hop // 2, 2 * audio.hop)
    ]
    return torch.stack(errors).mean()


def discriminator_loss(
    discriminators: nn.ModuleList, generated: Tensor, recorded: Tensor
) -> Tensor:
    """Least squares: recordings should score 1 and generated speech 0."""
    both = torch.cat([generated.detach(), recorded])
    verdicts = [discriminator(both)[-1].float().chunk(2) for discriminator in discriminators]
    return _total(fake.square().mean() + (1 - real).square().mean() for fake, real in verdicts)


def adversarial_losses(
    discriminators: nn.ModuleList, generated: Tensor, recorded: Tensor
) -> dict[str, Tensor]:
    """How far generated speech is from passing, and from stirring each layer as recordings do."""
    fakes = [discriminator(generated) for discriminator in discriminators]
    with torch.no_grad():
        reals = [discriminator(recorded) for discriminator in discriminators]
    return {
        "adversarial": _total((1 - layers[-1].float()).square().mean() for layers in fakes),
        "features": _total(
            (fake - real).abs().mean().float()
            for fake_layers, real_layers in zip(fakes, reals, strict=True)
            for fake, real in zip(fake_layers, real_layers, strict=True)
        ),
    }


def _total(terms: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(terms)).sum()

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
    sizes = [len(generated), len(recorded)]
    verdicts = [discriminator(both)[-1].float().split(sizes) for discriminator in discriminators]
    return _total(fake.square().mean() + (1 - real).square().mean() for fake, real in verdicts)


def adversarial_losses(
    discriminators: nn.ModuleList, generated: Tensor, recorded: Tensor
) -> dict[str, Tensor]:
    """How far generated speech is from passing, and from stirring each layer as recordings do.

    Any segments beyond the recordings' number were decoded from the prior, and have no pair.
    """
    paired = len(recorded)
    fakes = {discriminator: discriminator(generated) for discriminator in discriminators}
    with torch.no_grad():
        reals = {d: d(recorded) for d in discriminators if getattr(d, "matches_features", True)}
    errors = [(1 - layers[-1].float()).square() for layers in fakes.values()]
    losses = {"adversarial": _total(error[:paired].mean() for error in errors)}
    if reals:
        losses["features"] = _total(
            (fake[:paired] - real).abs().mean().float()
            for discriminator, real_layers in reals.items()
            for fake, real in zip(fakes[discriminator], real_layers, strict=True)
        )
    if len(generated) > paired:
        losses["prior_adversarial"] = _total(error[paired:].mean() for error in errors)
    return losses


def _total(terms: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(terms)).sum()

"""What the training loop and the exporter know of a speech model, whatever its preset."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

# [batch, time, 1]: one where a sequence is real, zero where it is padding. None: no padding.
Mask = Tensor | None


class Batch(NamedTuple):
    tokens: Tensor  # [batch, tokens, 3]: phone, tone, boundary
    token_mask: Tensor  # [batch, tokens, 1]
    durations: Tensor  # [batch, tokens], frames; zero for padding
    samples: Tensor  # [batch, frames * HOP]
    pitch: Tensor  # [batch, frames, 1], Hz
    voiced: Tensor  # [batch, frames, 1]
    frame_mask: Tensor  # [batch, frames, 1]
    speakers: Tensor  # [batch]


class Reconstruction(NamedTuple):
    """A training pass: the model's own losses, and a segment of each clip as it would say it."""

    losses: dict[str, Tensor]
    generated: Tensor  # [batch, samples]
    recorded: Tensor  # [batch, samples]


class Encoding(NamedTuple):
    states: Tensor  # [batch, tokens, width]
    durations: Tensor  # [batch, tokens], whole frames


class SpeechModel(nn.Module, ABC):
    """Speaks in two steps, so that a caller can change the durations in between.

    All randomness comes in as arguments, which makes seeded speech the same in every runtime.
    """

    speakers: nn.Embedding
    noise_width: int  # standard normal values that `decode` takes for each frame

    @abstractmethod
    def forward(self, batch: Batch) -> Reconstruction: ...

    @abstractmethod
    def encode(self, tokens: Tensor, voice: Tensor, duration_noise: Tensor) -> Encoding:
        """Read tokens [1, tokens, 3] in a voice [1, 1, width], with scaled noise [1, tokens, 2]."""

    @abstractmethod
    def decode(
        self,
        states: Tensor,
        durations: Tensor,
        voice: Tensor,
        noise: Tensor,
        noise_scale: Tensor,
        pitch_ratio: Tensor,
    ) -> Tensor:
        """Samples [1, frames * HOP], given noise [1, frames, noise_width] and two scalars."""


def masked(sequence: Tensor, mask: Mask) -> Tensor:
    return sequence if mask is None else sequence * mask.to(sequence.dtype)


def masked_mean(values: Tensor, weights: Tensor) -> Tensor:
    """The mean over time and batch of the sum over channels, with weights [batch, time, 1]."""
    return (values * weights).sum() / weights.sum()

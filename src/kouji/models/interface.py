"""What the training loop and the exporter know of a speech model, whatever its preset."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from torch import Tensor, nn

# [batch, time, 1]: one where a sequence is real, zero where it is padding. None: no padding.
Mask = Tensor | None


class Batch(NamedTuple):
    tokens: Tensor  # [batch, tokens, 3]: phone, tone, boundary
    token_mask: Tensor  # [batch, tokens, 1]
    durations: Tensor  # [batch, tokens], frames; zero for padding
    samples: Tensor  # [batch, frames * hop]
    pitch: Tensor  # [batch, frames, 1], Hz
    voiced: Tensor  # [batch, frames, 1]
    frame_mask: Tensor  # [batch, frames, 1]
    speakers: Tensor  # [batch]
    bandwidth: Tensor  # [batch], Hz


# A model whose vocoder is separate can train it alone, or the rest without it.
Part = Literal["whole", "acoustic", "vocoder"]


class Focus(NamedTuple):
    """What a training pass is for."""

    part: Part = "whole"
    guided: bool = False  # Use the batch's durations, even if the model can search for its own.
    prior_clips: int = 0  # to decode from the prior, in place of reconstructing them
    background: bool = False  # Supply each recording's steady noise, so that it is not learnt.
    timbre_swaps: float = 0.0  # share of clips with English whose prior is told another's timbre


EVERYTHING = Focus()


class Mean(NamedTuple):
    """A loss, with the count that it is averaged over, so that batches can be pooled exactly."""

    value: Tensor
    size: Tensor | int


class Labelled(NamedTuple):
    """Speech, with what each of its frames should say."""

    samples: Tensor  # [batch, frames * hop]
    tokens: Tensor  # [batch, frames, 3]
    mask: Tensor  # [batch, frames, 1]


class Reconstruction(NamedTuple):
    """A training pass: the model's own losses, and a segment of each clip as it would say it."""

    means: dict[str, Mean]
    generated: Tensor | None  # [batch, samples]; None if the pass makes no audio
    recorded: Tensor | None
    recorded_mel: Tensor | None = None  # [batch, frames, bands], if not that of `recorded` alone
    spoken: Labelled | None = None  # every segment made, those from the prior among them
    from_prior: Tensor | None = None  # [clips, samples], as long as `generated`


class Encoding(NamedTuple):
    states: Tensor  # [batch, tokens, width]
    durations: Tensor  # [batch, tokens], whole frames


class SpeechModel(nn.Module, ABC):
    """Speaks in two steps, so that a caller can change the durations in between.

    All randomness comes in as arguments, which makes seeded speech the same in every runtime.
    """

    speakers: nn.Embedding
    noise_width: int  # standard normal values that `decode` takes for each frame
    duration_noise_width = 2  # and that `encode` takes for each token
    manner_width = 0  # how many of an embedding's last values decide rhythm and tune alone
    reading_parts: tuple[str, ...]  # the submodules that know how each phone is said
    is_replayable = False  # whether a training pass does all its work on the device

    @abstractmethod
    def forward(self, batch: Batch, focus: Focus = EVERYTHING) -> Reconstruction: ...

    @abstractmethod
    def encode(self, tokens: Tensor, voice: Tensor, duration_noise: Tensor) -> Encoding:
        """Read tokens [1, tokens, 3] in a voice [1, 1, width].

        The noise is [1, tokens, duration_noise_width], and already scaled.
        """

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
        """Samples [1, frames * hop], given noise [1, frames, noise_width] and two scalars."""


def masked(sequence: Tensor, mask: Mask) -> Tensor:
    return sequence if mask is None else sequence * mask.to(sequence.dtype)


def masked_mean(values: Tensor, weights: Tensor) -> Mean:
    """The mean over time and batch of the sum over channels, with weights [batch, time, 1]."""
    size = weights.sum()
    return Mean((values * weights).sum() / size, size)

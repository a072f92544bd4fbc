"""Priors: what latent the text leads one to expect at each frame. `swift`'s also has pitch."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.interface import Batch, Encoding, Mask, Mean, masked_mean
from kouji.models.layers.convnext import ConvNeXtConfig, start_near_zero
from kouji.models.layers.frames import POSITION_WIDTH, position_in_token, take, token_of_frame
from kouji.models.signal.pitch import pitch_in_hertz, standardise_pitch
from kouji.models.vits import intonation
from kouji.models.vits.gaussian import Gaussian

_LOWEST_PITCH, _HIGHEST_PITCH = 40.0, 1400.0  # Hz


class Voice(NamedTuple):
    """The parts [batch, 1, width] of a speaker's embedding. A model may use one for both."""

    timbre: Tensor  # how it sounds
    manner: Tensor  # its rhythm and tune


class Expectation(NamedTuple):
    latent: Gaussian
    pitch: Tensor | None  # [batch, frames, 1], Hz


class AlignedPrior(NamedTuple):
    latent: Gaussian  # for each frame of the recordings
    durations: Tensor  # [batch, states]
    means: dict[str, Mean]  # the prior's own losses


class Prior(nn.Module, ABC):
    """It decides what the text encoder reads: by default the tokens, with one state for each."""

    states_per_token = 1  # at most

    def script(self, tokens: Tensor) -> Tensor:
        return tokens

    def script_mask(self, token_mask: Tensor) -> Tensor:
        return token_mask

    def script_noise(self, noise: Tensor) -> Tensor:
        """[1, tokens, 2 * states_per_token] to [1, states, 2]."""
        return noise

    def encoding(self, tokens: Tensor, states: Tensor, durations: Tensor) -> Encoding:
        """From the script's states and durations to the tokens', as `predict` takes them."""
        return Encoding(states, durations)

    @abstractmethod
    def forward(
        self, states: Tensor, flowed: Tensor, batch: Batch, voice: Voice, guided: bool
    ) -> AlignedPrior:
        """Match the script's states to the recordings' latents [batch, frames, width]."""

    @abstractmethod
    def predict(
        self, states: Tensor, durations: Tensor, length: int, voice: Voice, pitch_ratio: Tensor
    ) -> Expectation:
        """The prior for the `length` frames that the durations add up to."""


class FramePriorConfig(Record, frozen=True, tag="frame", tag_field="kind"):
    network: ConvNeXtConfig
    pitch: ConvNeXtConfig
    rules: tuple[intonation.Rule, ...] = intonation.RULES  # for what the corpus has too little of
    # Whether the timbre's first value is the voice's mean pitch, which any manner is laid over.
    register: bool = False

    def build(
        self, text_width: int, latent_width: int, timbre_width: int, manner_width: int
    ) -> FramePrior:
        return FramePrior(self, text_width, latent_width, timbre_width, manner_width)

    def fewest_frames(self, tokens: int) -> int:
        return tokens


class FramePrior(Prior):
    def __init__(
        self,
        config: FramePriorConfig,
        text_width: int,
        latent_width: int,
        timbre_width: int,
        manner_width: int,
    ) -> None:
        super().__init__()
        self._config = config
        self.pitch = config.pitch.build(text_width + POSITION_WIDTH, 1, manner_width)
        inputs = text_width + POSITION_WIDTH + 1
        self.network = config.network.build(inputs, 2 * latent_width, timbre_width)
        start_near_zero(self.network.output)

    def forward(
        self, states: Tensor, flowed: Tensor, batch: Batch, voice: Voice, guided: bool
    ) -> AlignedPrior:
        """The prior given the recordings' own durations and pitch, and the pitch losses."""
        mask = batch.frame_mask
        token = token_of_frame(batch.durations, mask.shape[1])
        position = position_in_token(batch.durations, token)
        frames = torch.cat([take(states, token), position.features()], dim=-1)
        error = self._pitch(frames, mask, voice) - standardise_pitch(batch.pitch)
        # Unvoiced frames hold interpolations, worth only enough to keep the contour smooth.
        weights = mask * (0.1 + batch.voiced)
        # A phrase's height is hard to foresee and would drown the tones, whose slopes are not.
        slope_error = error[:, 3:] - error[:, :-3]
        losses = {
            "pitch": masked_mean(error.abs(), weights),
            "pitch_slope": masked_mean(slope_error.abs(), weights[:, 3:].minimum(weights[:, :-3])),
        }
        offset = voice.timbre[..., :1] - standardise_pitch(batch.pitch)
        losses["register"] = masked_mean(self._config.register * offset.square(), weights)
        return AlignedPrior(self._latent(frames, batch.pitch, mask, voice), batch.durations, losses)

    def encoding(self, tokens: Tensor, states: Tensor, durations: Tensor) -> Encoding:
        """Each token's bend travels with its state, since `predict` does not see the tokens."""
        if not self._config.rules:
            return Encoding(states, durations)
        bent = torch.cat([states, intonation.bends(tokens, self._config.rules)], dim=-1)
        if "syllables" in self._config.rules:
            durations = intonation.stretched(durations, tokens)
        return Encoding(bent, durations)

    def predict(
        self, states: Tensor, durations: Tensor, length: int, voice: Voice, pitch_ratio: Tensor
    ) -> Expectation:
        token = token_of_frame(durations, length)
        position = position_in_token(durations, token)
        if self._config.rules:
            states, bends = (
                states[..., : -intonation.BEND_WIDTH],
                states[..., -intonation.BEND_WIDTH :],
            )
            pitch_ratio = pitch_ratio * intonation.ratio(take(bends, token), position.along)
        frames = torch.cat([take(states, token), position.features()], dim=-1)
        pitch = pitch_in_hertz(self._pitch(frames, None, voice)) * pitch_ratio
        pitch = pitch.clamp(_LOWEST_PITCH, _HIGHEST_PITCH)
        return Expectation(self._latent(frames, pitch, None, voice), pitch)

    def _pitch(self, frames: Tensor, mask: Mask, voice: Voice) -> Tensor:
        """Standardised, [batch, frames, 1]."""
        tune = self.pitch(frames, mask, voice.manner)
        return tune + voice.timbre[..., :1].detach() if self._config.register else tune

    def _latent(self, frames: Tensor, pitch: Tensor, mask: Mask, voice: Voice) -> Gaussian:
        inputs = torch.cat([frames, standardise_pitch(pitch)], dim=-1)
        return Gaussian.from_channels(self.network(inputs, mask, voice.timbre))

"""The frame prior: what latent, and what pitch, the text leads one to expect at each frame."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from kouji.files import Record
from kouji.models.convnext import ConvNeXtConfig, start_near_zero
from kouji.models.frames import POSITION_WIDTH, position_in_token, take, token_of_frame
from kouji.models.gaussian import Gaussian
from kouji.models.interface import Batch, Mask, masked_mean

_LOG_PITCH_CENTRE, _LOG_PITCH_SPREAD = 5.0, 0.3  # about 150 Hz, and five semitones
_LOWEST_PITCH, _HIGHEST_PITCH = 40.0, 1400.0  # Hz


def standardise_pitch(hertz: Tensor) -> Tensor:
    return (hertz.log() - _LOG_PITCH_CENTRE) / _LOG_PITCH_SPREAD


class Expectation(NamedTuple):
    latent: Gaussian
    pitch: Tensor  # [batch, frames, 1], Hz


class FramePriorConfig(Record, frozen=True, tag="frame", tag_field="kind"):
    network: ConvNeXtConfig
    pitch: ConvNeXtConfig

    def build(self, text_width: int, latent_width: int, voice_width: int) -> "FramePrior":
        return FramePrior(self, text_width, latent_width, voice_width)


class FramePrior(nn.Module):
    def __init__(
        self, config: FramePriorConfig, text_width: int, latent_width: int, voice_width: int
    ) -> None:
        super().__init__()
        self.pitch = config.pitch.build(text_width + POSITION_WIDTH, 1, voice_width)
        inputs = text_width + POSITION_WIDTH + 1
        self.network = config.network.build(inputs, 2 * latent_width, voice_width)
        start_near_zero(self.network.output)

    def forward(
        self, states: Tensor, batch: Batch, voice: Tensor
    ) -> tuple[Gaussian, dict[str, Tensor]]:
        """The prior given the recordings' own durations and pitch, and the pitch losses."""
        mask = batch.frame_mask
        frames = _spread(states, batch.durations, mask.shape[1])
        error = self.pitch(frames, mask, voice) - standardise_pitch(batch.pitch)
        # Unvoiced frames hold interpolations, worth only enough to keep the contour smooth.
        weights = mask * (0.1 + batch.voiced)
        # A phrase's height is hard to foresee and would drown the tones, whose slopes are not.
        slope_error = error[:, 3:] - error[:, :-3]
        losses = {
            "pitch": masked_mean(error.abs(), weights),
            "pitch_slope": masked_mean(slope_error.abs(), weights[:, 3:].minimum(weights[:, :-3])),
        }
        return self._latent(frames, batch.pitch, mask, voice), losses

    def predict(
        self, states: Tensor, durations: Tensor, length: int, voice: Tensor, pitch_ratio: Tensor
    ) -> Expectation:
        frames = _spread(states, durations, length)
        log_pitch = self.pitch(frames, None, voice) * _LOG_PITCH_SPREAD + _LOG_PITCH_CENTRE
        pitch = (log_pitch.exp() * pitch_ratio).clamp(_LOWEST_PITCH, _HIGHEST_PITCH)
        return Expectation(self._latent(frames, pitch, None, voice), pitch)

    def _latent(self, frames: Tensor, pitch: Tensor, mask: Mask, voice: Tensor) -> Gaussian:
        inputs = torch.cat([frames, standardise_pitch(pitch)], dim=-1)
        return Gaussian.from_channels(self.network(inputs, mask, voice))


def _spread(states: Tensor, durations: Tensor, length: int) -> Tensor:
    token = token_of_frame(durations, length)
    return torch.cat([take(states, token), position_in_token(durations, token)], dim=-1)

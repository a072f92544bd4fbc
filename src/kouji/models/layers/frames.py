"""From tokens to frames, and from whole clips to training segments."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from kouji.models.interface import Batch

POSITION_WIDTH = 3


def token_of_frame(durations: Tensor, frames: int) -> Tensor:
    """[batch, tokens] to the index [batch, frames] of each frame's token; padding gets the last."""
    ends = durations.cumsum(1)[:, :-1].clamp(max=frames)
    starts_here = durations.new_zeros(durations.shape[0], frames + 1)
    return starts_here.scatter_add(1, ends, torch.ones_like(ends)).cumsum(1)[:, :-1]


def take(sequence: Tensor, index: Tensor) -> Tensor:
    """The steps `index` [batch, count] of each sequence [batch, time, width]."""
    batch, time, width = sequence.shape
    rows = index + torch.arange(batch, device=index.device).unsqueeze(1) * time
    return torch.nn.functional.embedding(rows, sequence.reshape(-1, width))


def tokens_by_frame(batch: Batch) -> Tensor:
    """Each frame's token [batch, frames, 3], by the prepared alignment."""
    return take(batch.tokens, token_of_frame(batch.durations, batch.frame_mask.shape[1]))


class Position(NamedTuple):
    """Each [batch, frames, 1]."""

    along: Tensor  # how far into its token a frame is, from 0 to 1
    length: Tensor  # of that token, in frames

    def features(self) -> Tensor:
        """[batch, frames, POSITION_WIDTH], of about unit size."""
        along, length = self
        return 2 * torch.cat([2 * along - 1, (along * math.pi).sin(), length.log() - 1.5], dim=-1)


def position_in_token(durations: Tensor, token: Tensor) -> Position:
    spans = torch.stack([durations.cumsum(1), durations], -1).float()
    end, length = take(spans, token).split(1, dim=-1)
    length = length.clamp(min=1)
    centre = torch.arange(token.shape[1], device=token.device).unsqueeze(-1) + 0.5
    return Position((1 - (end - centre) / length).clamp(0, 1), length)


class Segments(NamedTuple):
    """A random stretch of each clip, since decoding whole clips would cost too much."""

    frames: Tensor  # [batch, length], indices

    @classmethod
    def draw(cls, frame_mask: Tensor, length: int) -> Segments:
        length = min(length, frame_mask.shape[1])
        choices = (frame_mask.sum((1, 2)) - length).clamp(min=0) + 1
        first = (choices * torch.rand_like(choices)).long()
        return cls(first.unsqueeze(1) + torch.arange(length, device=first.device))

    def of(self, sequence: Tensor) -> Tensor:
        return take(sequence, self.frames)

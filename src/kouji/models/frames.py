"""From tokens to frames, and from whole clips to training segments."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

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


def position_in_token(durations: Tensor, token: Tensor) -> Tensor:
    """How far into its token each frame is, and how long that is: [batch, frames, 3]."""
    end, length = take(torch.stack([durations.cumsum(1), durations], -1).float(), token).unbind(-1)
    length = length.clamp(min=1)
    centre = torch.arange(token.shape[1], device=token.device) + 0.5
    along = (1 - (end - centre) / length).clamp(0, 1)
    return 2 * torch.stack([2 * along - 1, (along * math.pi).sin(), length.log() - 1.5], dim=-1)


class Segments(NamedTuple):
    """A random stretch of each clip, since decoding whole clips would cost too much."""

    frames: Tensor  # [batch, length], indices

    @classmethod
    def draw(cls, frame_mask: Tensor, length: int) -> "Segments":
        length = min(length, frame_mask.shape[1])
        choices = (frame_mask.sum((1, 2)) - length).clamp(min=0) + 1
        first = (choices * torch.rand_like(choices)).long()
        return cls(first.unsqueeze(1) + torch.arange(length, device=first.device))

    def of(self, sequence: Tensor) -> Tensor:
        return take(sequence, self.frames)

"""Prepared clips to padded batches, in an order that the seed and the step decide."""

import sys
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray

from kouji.corpus.prepared import Example, PreparedData, Split
from kouji.models.interface import Batch
from kouji.training.settings import Settings

# Few distinct shapes let the kernel library reuse the code that it compiles for each.
_TOKEN_MULTIPLE, _FRAME_MULTIPLE = 8, 16
_PADDING_PITCH = 150.0  # Hz; any value that has a logarithm


def too_hurried(data: PreparedData, settings: Settings) -> list[int]:
    """The clips with fewer frames than the model needs to align their tokens."""
    fewest = settings.model.fewest_frames
    return [index for index, clip in enumerate(data.clips) if clip.frames < fewest(clip.tokens)]


def plan_epoch(data: PreparedData, split: Split, settings: Settings, epoch: int) -> list[list[int]]:
    """Every usable clip of the split once, in shuffled batches of clips of like length."""
    random = np.random.default_rng([settings.seed, epoch])
    clips = np.setdiff1d(np.array(data.split(split), dtype=int), too_hurried(data, settings))
    lengths = np.array([data.clips[clip].frames for clip in clips])
    batches: list[list[int]] = []
    for place in np.argsort(lengths * random.uniform(0.96, 1.04, len(clips))):
        room = min(settings.batch_clips, settings.batch_frames // lengths[place])
        if not batches or len(batches[-1]) >= room:
            batches.append([])
        batches[-1].append(int(clips[place]))
    return [batches[place] for place in random.permutation(len(batches))]


class Planned(NamedTuple):
    clips: list[int]
    epoch: int


def training_order(data: PreparedData, settings: Settings) -> Iterator[Planned]:
    """The batch of each step. A phase with a batch size of its own has epochs of its own."""
    shared = _endless_epochs(data, settings)
    for phase in settings.phases.values():
        if phase.batch_clips:
            own = replace(settings, batch_clips=phase.batch_clips, batch_frames=sys.maxsize)
            batches = _endless_epochs(data, own)
        else:
            batches = shared
        yield from islice(batches, phase.steps)


def _endless_epochs(data: PreparedData, settings: Settings) -> Iterator[Planned]:
    for epoch in count():
        for clips in plan_epoch(data, "train", settings, epoch):
            yield Planned(clips, epoch)


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    tokens = _round_up(max(len(example.tokens) for example in examples), _TOKEN_MULTIPLE)
    frames = _round_up(max(len(example.pitch) for example in examples), _FRAME_MULTIPLE)
    hop = len(examples[0].samples) // len(examples[0].pitch)

    def stack(arrays: Sequence[NDArray], length: int, padding: float = 0) -> torch.Tensor:
        stacked = np.full((len(arrays), length, *arrays[0].shape[1:]), padding, arrays[0].dtype)
        for row, array in zip(stacked, arrays, strict=True):
            row[: len(array)] = array
        return torch.from_numpy(stacked).to(device)

    durations = stack([example.durations for example in examples], tokens).long()
    real_frames = torch.arange(frames, device=device) < durations.sum(1, keepdim=True)
    return Batch(
        tokens=stack([example.tokens for example in examples], tokens).long(),
        token_mask=(durations > 0).float().unsqueeze(-1),
        durations=durations,
        samples=stack([example.samples for example in examples], frames * hop),
        pitch=stack([example.pitch for example in examples], frames, _PADDING_PITCH).unsqueeze(-1),
        voiced=stack([example.voiced for example in examples], frames).float().unsqueeze(-1),
        frame_mask=real_frames.float().unsqueeze(-1),
        speakers=torch.tensor([example.speaker for example in examples], device=device),
        bandwidth=torch.tensor([example.bandwidth for example in examples], device=device),
    )


def _round_up(length: int, multiple: int) -> int:
    return length + -length % multiple

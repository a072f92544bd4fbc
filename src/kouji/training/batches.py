"""Prepared clips to padded batches, in an order that the seed and the step decide."""

import sys
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray

from kouji.corpus.prepared import Example, Split
from kouji.models.interface import Batch
from kouji.training.mixture import Mixture
from kouji.training.settings import Settings

# Few distinct shapes let the kernel library reuse the code that it compiles for each.
_TOKEN_MULTIPLE, _FRAME_MULTIPLE = 8, 16
_FRAMES_A_TOKEN = 2  # at least, on average, in any real speech
_PADDING_PITCH = 150.0  # Hz; any value that has a logarithm


def too_hurried(data: Mixture, settings: Settings) -> list[int]:
    """The clips with fewer frames than the model needs to align their tokens."""
    fewest = settings.model.fewest_frames
    return [index for index, clip in enumerate(data.clips) if clip.frames < fewest(clip.tokens)]


def plan_epoch(data: Mixture, split: Split, settings: Settings, epoch: int) -> list[list[int]]:
    """The usable clips of the split in shuffled batches: of like length, unless they are cut."""
    random = np.random.default_rng([settings.seed, epoch])
    clips = np.setdiff1d(np.array(data.split(split), dtype=int), too_hurried(data, settings))
    if split == "train":
        clips = _weighted(clips, data.weights[clips], random)
        if settings.batch_window:
            size = settings.batch_clips
            return np.resize(random.permutation(clips), (-(-len(clips) // size), size)).tolist()
    lengths = np.array([data.clips[clip].frames for clip in clips])
    batches: list[list[int]] = []
    for place in np.argsort(lengths * random.uniform(0.96, 1.04, len(clips))):
        room = min(settings.batch_clips, settings.batch_frames // lengths[place])
        if not batches or len(batches[-1]) >= room:
            batches.append([])
        batches[-1].append(int(clips[place]))
    return [batches[place] for place in random.permutation(len(batches))]


def _weighted(clips: NDArray, weights: NDArray, random: np.random.Generator) -> NDArray:
    """Each clip as often as its weight says; a fraction is the chance of once more."""
    chance, times = np.modf(weights)
    if chance.any():
        times += random.random(len(clips)) < chance
    return clips.repeat(times.astype(int)) if times.any() else clips[:1]


class Planned(NamedTuple):
    clips: list[int]
    epoch: int


def training_order(data: Mixture, settings: Settings) -> Iterator[Planned]:
    """The batch of each step. A phase with a batch size of its own has epochs of its own."""
    shared = _endless_epochs(data, settings)
    for phase in settings.phases.values():
        if phase.batch_clips:
            own = replace(settings, batch_clips=phase.batch_clips, batch_frames=sys.maxsize)
            batches = _endless_epochs(data, own)
        else:
            batches = shared
        yield from islice(batches, phase.steps)


def _endless_epochs(data: Mixture, settings: Settings) -> Iterator[Planned]:
    for epoch in count():
        for clips in plan_epoch(data, "train", settings, epoch):
            yield Planned(clips, epoch)


def excerpt(example: Example, window: int, random: np.random.Generator) -> Example:
    """As many whole tokens as fit in `window` frames, often the first or the last ones."""
    edges = np.concatenate([[0], example.durations.cumsum()])
    spare = max(0, edges[-1] - window)
    first = min(
        np.searchsorted(edges, np.clip(random.uniform(-0.5, 1.5), 0, 1) * spare), len(edges) - 2
    )
    fitting = np.searchsorted(edges, edges[first] + window, "right") - 1
    last = np.clip(fitting, first + 1, first + window // _FRAMES_A_TOKEN)
    durations = example.durations[first:last].clip(max=window)
    frames = slice(edges[first], edges[first] + durations.sum())
    return example._replace(
        tokens=example.tokens[first:last],
        durations=durations,
        samples=example.samples.reshape(len(example.pitch), -1)[frames].ravel(),
        pitch=example.pitch[frames],
        voiced=example.voiced[frames],
    )


def collate(examples: Sequence[Example], device: torch.device, window: int = 0) -> Batch:
    """With a `window`, which the examples fit, the shapes do not depend on them."""
    tokens = _round_up(max(len(example.tokens) for example in examples), _TOKEN_MULTIPLE)
    frames = _round_up(max(len(example.pitch) for example in examples), _FRAME_MULTIPLE)
    if window:
        tokens, frames = window // _FRAMES_A_TOKEN, window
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

"""Fit a classifier on Whisper's features, and teach the mel network to score as it does."""

import zlib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from rounds import training_clips
from torch import Tensor
from torch.nn import functional
from vocoders import RATE

from kouji.audio import Samples
from kouji.audio.transmission import COMMON_CODECS, transmit
from kouji.corpus.cache import FULL_SCALE, Arrays, ClipCache
from kouji.detection import Clip
from kouji.hardening.batches import Cached
from kouji.hardening.variation import vary
from kouji.models.detectors import FAKE, GENUINE
from kouji.models.detectors.mel import MelConfig, MelNet, log_mel
from kouji.models.detectors.whisper import WhisperConfig, WhisperNet, unit_activity
from kouji.progress import track

TEACHER = WhisperConfig("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb")
STUDENT = MelConfig(width=128)

_RIDGE = 2  # Beside features of unit variance. With less, it learns the families that it hears.
_STEPS, _BATCH_CLIPS, _FRAMES, _RATE = 2000, 32, 50, 3e-3


class Example(NamedTuple):
    genuine: bool
    mel: Tensor  # [frames, bands]
    units: Tensor


def _varied(clip: Clip, speech: Samples) -> Samples:
    """The speaker and text choose the changes, so a recording and its copies get the same."""
    rng = np.random.default_rng(zlib.crc32(f"{clip.trial.speaker} {clip.trial.text}".encode()))
    chance, speech = rng.random(), speech[: rng.integers(8, 20) * RATE // 10]
    if chance < 0.2:
        return transmit(speech, RATE, COMMON_CODECS[rng.integers(len(COMMON_CODECS))])
    return vary(speech, len(speech), rng) if chance < 0.55 else speech


@cache
def _example(work: Path, item: Cached) -> Example:
    """A training clip as Whisper hears it. That is worked out once, and kept."""
    store = ClipCache(work)

    def work_out() -> Arrays:
        speech = np.divide(store.load(item.key)["samples"], FULL_SCALE, dtype=np.float32)
        mel = log_mel(torch.from_numpy(_varied(item.clip, speech))[None])
        return {"mel": mel[0].numpy(), "units": unit_activity(TEACHER, mel)[0].numpy()}

    arrays = store.load(store.keep(f"{item.key}-whisper", work_out))
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return Example(item.clip.trial.genuine, **tensors)


def _examples(work: Path, without: Collection[str]) -> list[Example]:
    return [_example(work, item) for item in track(training_clips(work, without), "Listening")]


def _difference(logits: Tensor) -> Tensor:
    return logits[..., GENUINE] - logits[..., FAKE]


def teacher(work: Path, without: Collection[str]) -> WhisperNet:
    """By ridge regression, with the two classes weighing the same."""
    examples = _examples(work, without)
    units = torch.stack([example.units for example in examples])
    genuine = torch.tensor([example.genuine for example in examples])
    spread, mean = torch.std_mean(units, dim=0)
    spread += 1e-3  # Some units never fire.
    standard = (units - mean) / spread
    covariance = standard.T @ standard / len(standard) + _RIDGE * torch.eye(len(mean))
    gap = standard[genuine].mean(0) - standard[~genuine].mean(0)
    weights = torch.linalg.solve(covariance, gap) / spread
    network, signs = TEACHER.build(), torch.zeros(2)
    signs[GENUINE], signs[FAKE] = 0.5, -0.5
    state = {"weight": signs.outer(weights), "bias": signs * -(weights @ mean)}
    network.output.load_state_dict(state)
    return network


def student(work: Path, without: Collection[str]) -> MelNet:
    examples = _examples(work, without)
    units = torch.stack([example.units for example in examples])
    targets = _difference(teacher(work, without).output(units)).detach()
    torch.manual_seed(0)
    network, rng = STUDENT.build(), np.random.default_rng(0)
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, _STEPS)
    for _ in track(range(_STEPS), "Distilling"):
        drawn = rng.integers(len(examples), size=_BATCH_CLIPS)
        windows = (examples[index].mel.unfold(0, _FRAMES, 1) for index in drawn)
        mel = torch.stack([own[rng.integers(len(own))].T for own in windows])
        functional.mse_loss(_difference(network.judge(mel)), targets[drawn]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return network

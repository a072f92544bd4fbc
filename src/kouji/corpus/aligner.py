"""A forced aligner, and the measure of how well a clip's audio fits its text.

Both rest on a small bundled network that tells the phones' states apart in anyone's speech, so a
small corpus is aligned as well as a large one. `scripts/train_aligner.py` makes it.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kouji.audio.spec import ANALYSIS
from kouji.corpus.analysis import Analysis
from kouji.corpus.chain import FIRST_ENGLISH_STATE, SILENCE, STATE_COUNT, Alignment, Chain

WEIGHTS = Path(__file__).with_name("aligner.safetensors")
FEATURES = 33  # 13 cepstra, their slopes, 6 curvatures, and voicing

_WIDTH = 144
_CLIPS_FOR_A_SCALE = 100
_BENEFIT_OF_DOUBT = 20  # imaginary frames that fit, since a lone syllable is little evidence
_STRETCH = 96  # frames: 1.5 s, which is longer than a cough or an accent's odd word

type Scores = NDArray[np.float32]  # [frames, STATE_COUNT], scaled log likelihoods


class Fit(NamedTuple):
    """How far, in log likelihood a frame, the text's states fall short of the likeliest ones."""

    overall: float
    worst_stretch: float
    worst_seconds: float  # the middle of that stretch


class SpeakerScale:
    """The mean and deviation of one speaker's cepstra, which the aligner divides out."""

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        speech = np.concatenate([_with_deltas(clip)[clip.active] for clip in analyses])
        self.mean, self.deviation = speech.mean(axis=0), speech.std(axis=0) + 1e-3

    @classmethod
    def of(cls, data: Path, keys: Iterable[str]) -> Self:
        """From stored analyses. Keys are hashes, so the lowest are a fair sample."""
        return cls(Analysis.load(data, key) for key in sorted(keys)[:_CLIPS_FOR_A_SCALE])

    def features(self, analysis: Analysis) -> Tensor:
        """[frames, FEATURES]"""
        scaled = (_with_deltas(analysis) - self.mean) / self.deviation
        return torch.from_numpy(np.column_stack([scaled, analysis.voiced]))


def _with_deltas(analysis: Analysis) -> NDArray[np.float32]:
    cepstra = analysis.cepstra.astype(np.float32)
    deltas = np.gradient(cepstra, axis=0)
    return np.column_stack([cepstra, deltas, np.gradient(deltas[:, :6], axis=0)])


class StateNetwork(nn.Module):
    """Classifies each frame from the 8 on either side: too few to guess it from the words."""

    log_prior: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.opening = _convolution(FEATURES, size=5, dilation=1)
        self.blocks = nn.ModuleList(_convolution(_WIDTH, 3, dilation) for dilation in (1, 2, 3))
        self.output = nn.Linear(_WIDTH, STATE_COUNT + 1)
        self.register_buffer("log_prior", torch.zeros(STATE_COUNT + 1))

    def forward(self, features: Tensor) -> Tensor:
        """[clips, frames, FEATURES] to log posteriors [clips, frames, STATE_COUNT + 1].

        English has its own distribution, whose silence is the extra state. Were it to compete with
        Mandarin, the network would tell them apart by the few voices that it heard speak English.
        """
        hidden = self.opening(features.mT)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        languages = self.output(hidden.mT).tensor_split([FIRST_ENGLISH_STATE], dim=-1)
        return torch.cat([logits.log_softmax(dim=-1) for logits in languages], dim=-1)

    @torch.no_grad()
    def score(self, features: Tensor) -> Scores:
        log_likelihood = self(features[None])[0] - 0.7 * self.log_prior
        # Doubled, which the cost of a pause is set for.
        return 2 * log_likelihood[:, :STATE_COUNT].numpy()


def _convolution(inputs: int, size: int, dilation: int) -> nn.Module:
    convolution = nn.Conv1d(inputs, _WIDTH, size, padding="same", dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(_WIDTH), nn.ReLU())


@cache
def bundled_network() -> StateNetwork:
    with torch.random.fork_rng(devices=[]):
        network = StateNetwork()
    network.load_state_dict(safetensors.torch.load_file(WEIGHTS))
    return network.eval()


def align(scores: Scores, chain: Chain) -> tuple[Alignment | None, Fit]:
    """There is no alignment if the audio is too short for the text."""
    if len(scores) < chain.min_frames:
        return None, Fit(np.inf, np.inf, 0)
    path = chain.search(scores)
    states, alignment = chain.states[path], chain.alignment(path)
    best_mandarin = scores[:, :FIRST_ENGLISH_STATE].max(axis=1)
    best_english = np.maximum(scores[:, FIRST_ENGLISH_STATE:].max(axis=1), scores[:, SILENCE])
    best = np.where(states < FIRST_ENGLISH_STATE, best_mandarin, best_english)
    gaps = best - scores[np.arange(len(path)), states]
    # Silence that is heard as silence says nothing about the text.
    overall = gaps.sum() / (((states != SILENCE) | (gaps > 0)).sum() + _BENEFIT_OF_DOUBT)
    # A cough before the speech does no harm, since it is trimmed away.
    first = alignment.durations[0] - alignment.trimmed()[0]
    kept = gaps[first : first + alignment.trimmed().sum()]
    stretches = np.convolve(kept, np.full(_STRETCH, 1 / _STRETCH))
    middle = max(0, first + stretches.argmax() - _STRETCH // 2) / ANALYSIS.frame_rate
    return alignment, Fit(float(overall), float(stretches.max()), float(middle))

"""A forced aligner, trained on the corpus itself from a flat start.

Diagonal Gaussians find the phones roughly; a small network, trained on their labels, refines them.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from joblib import Parallel, delayed
from numpy.typing import NDArray
from torch import Tensor, nn

from kouji.corpus.analysis import Analysis
from kouji.corpus.chain import STATE_COUNT, Alignment, Chain
from kouji.progress import track

_GAUSSIAN_ROUNDS, _NETWORK_ROUNDS = 10, 3
_CONTEXT = (-2, 0, 2)  # frames that the network sees

# Features [frames, width] to log likelihoods [frames, STATE_COUNT].
Scorer = Callable[[Tensor], Tensor]


class Utterance(NamedTuple):
    chain: Chain
    features: Tensor  # [frames, width], half precision to save memory
    active: NDArray[np.bool_]  # [frames]


class Aligned(NamedTuple):
    alignment: Alignment
    misfit: float  # mean gap, in log likelihood, between the path and each frame's best state


class SpeakerScale:
    """The mean and deviation of one speaker's cepstra, which the aligner divides out."""

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        speech = np.concatenate([_with_deltas(clip)[clip.active] for clip in analyses])
        self._mean, self._deviation = speech.mean(axis=0), speech.std(axis=0) + 1e-3

    def utterance(self, chain: Chain, analysis: Analysis) -> Utterance:
        scaled = (_with_deltas(analysis) - self._mean) / self._deviation
        features = torch.from_numpy(np.column_stack([scaled, analysis.voiced])).half()
        return Utterance(chain, features, analysis.active)


def _with_deltas(analysis: Analysis) -> NDArray[np.float32]:
    cepstra = analysis.cepstra.astype(np.float32)
    deltas = np.gradient(cepstra, axis=0)
    return np.column_stack([cepstra, deltas, np.gradient(deltas[:, :6], axis=0)])


def train_aligner(utterances: Sequence[Utterance]) -> Scorer:
    """Viterbi training: fit a scorer to the labels, relabel with it, and repeat."""
    features = torch.cat([utterance.features for utterance in utterances])
    labels = [utterance.chain.spread_evenly(utterance.active) for utterance in utterances]
    network, rounds = _Network(features.shape[1]), _GAUSSIAN_ROUNDS + _NETWORK_ROUNDS
    for number in track(range(1, rounds + 1), "Learning to align"):
        fit = _fit_gaussians if number <= _GAUSSIAN_ROUNDS else network.fit
        scorer = fit(features, torch.from_numpy(np.concatenate(labels)))
        if number < rounds:
            labels = Parallel(-1, prefer="threads")(delayed(_label)(scorer, u) for u in utterances)
    return scorer


def _label(scorer: Scorer, utterance: Utterance) -> NDArray[np.int64]:
    return utterance.chain.states[utterance.chain.search(scorer(utterance.features).numpy())]


def align(scorer: Scorer, utterance: Utterance) -> Aligned:
    scores = scorer(utterance.features).numpy()
    path = utterance.chain.search(scores)
    gaps = scores.max(axis=1) - scores[np.arange(len(path)), utterance.chain.states[path]]
    return Aligned(utterance.chain.alignment(path), float(gaps.sum() / utterance.active.sum()))


def _moments(features: Tensor) -> Tensor:
    return torch.cat([features.float(), features.float().square()], dim=1)


def _fit_gaussians(features: Tensor, labels: Tensor) -> Scorer:
    sums = torch.zeros(STATE_COUNT, 2 * features.shape[1])
    for some_features, their_labels in zip(features.split(8192), labels.split(8192), strict=True):
        sums.index_add_(0, their_labels, _moments(some_features))
    # Five imaginary standard normal frames keep rare states defined.
    counts = torch.bincount(labels, minlength=STATE_COUNT)[:, None] + 5
    first, second = sums.chunk(2, dim=1)
    mean = first / counts
    variance = ((second + 5) / counts - mean.square()).clamp(min=0.1)
    weight = torch.cat([mean / variance, -0.5 / variance], dim=1)
    bias = -0.5 * (mean.square() / variance + variance.log()).sum(dim=1)
    return lambda frames: nn.functional.linear(_moments(frames), weight, bias)


class _Network:
    """A classifier of frames into states, which goes on learning from round to round."""

    def __init__(self, width: int) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self._layers = nn.Sequential(
                nn.Linear(width * len(_CONTEXT), 256),
                nn.ReLU(),
                nn.Linear(256, 256),
                nn.ReLU(),
                nn.Linear(256, STATE_COUNT),
            )
        self._optimizer = torch.optim.Adam(self._layers.parameters(), 2e-3)
        self._shuffle = torch.Generator().manual_seed(0)

    def _logits(self, features: Tensor, frames: Tensor) -> Tensor:
        around = (frames[:, None] + torch.tensor(_CONTEXT)).clamp(0, len(features) - 1)
        return self._layers(features[around].flatten(1).float())

    def fit(self, features: Tensor, labels: Tensor) -> Scorer:
        # One pass over a large corpus; smaller batches give a small one as many updates as it can.
        batch_size = min(1024, max(16, len(labels) // 200))
        for frames in torch.randperm(len(labels), generator=self._shuffle).split(batch_size):
            self._optimizer.zero_grad()
            nn.functional.cross_entropy(self._logits(features, frames), labels[frames]).backward()
            self._optimizer.step()
        log_prior = (torch.bincount(labels, minlength=STATE_COUNT) + 50.0).log()

        @torch.no_grad()
        def scorer(clip: Tensor) -> Tensor:
            log_posterior = self._logits(clip, torch.arange(len(clip))).log_softmax(dim=1)
            # Doubled to about the Gaussians' range, which the cost of a pause is set for.
            return 2 * (log_posterior - 0.7 * log_prior)

        return scorer
